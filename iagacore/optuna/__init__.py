"""Auto as a sampler for Optuna studies."""

from importlib.util import find_spec

if find_spec("optuna") is None:
    raise ImportError("this needs Optuna: install iagacore with its [optuna] extra")

from iagacore.optuna.sampler import Sampler

__all__ = ["Sampler"]
