"""Pictures of runs, studies and structure. Each draws on `ax`, or a new one, and returns it."""

from importlib.util import find_spec

if find_spec("matplotlib") is None:
    raise ImportError("plots need matplotlib: install iagacore with its [plot] extra")

from iagacore.plot.findings import front, importances, scores_by_size
from iagacore.plot.graphs import essence_graph, interaction_graph
from iagacore.plot.progress import (
    certainty,
    certainty_figures,
    convergence,
    flip_probabilities,
    operator_rates,
)

__all__ = [
    "certainty",
    "certainty_figures",
    "convergence",
    "essence_graph",
    "flip_probabilities",
    "front",
    "importances",
    "interaction_graph",
    "operator_rates",
    "scores_by_size",
]
