"""Studies over methods, problems and seeds, and the papers' experiments as uses of them."""

from iagacore.experiments.clga_paper import certainty
from iagacore.experiments.iaga_paper import ablations, conflicts, table1
from iagacore.experiments.report import Report
from iagacore.experiments.running import StudyInterrupted, study
from iagacore.experiments.tables import Run, Study

__all__ = [
    "Report",
    "Run",
    "Study",
    "StudyInterrupted",
    "ablations",
    "certainty",
    "conflicts",
    "study",
    "table1",
]
