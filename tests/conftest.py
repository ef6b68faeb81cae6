import os
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# The source folder holds no kernels unless the install is editable, so it must not shadow.
ROOT = Path(__file__).resolve().parent.parent
sys.path[:] = [entry for entry in sys.path if Path(entry or ".").resolve() != ROOT]
os.environ["PYTHONSAFEPATH"] = "1"
os.environ["MPLBACKEND"] = "agg"

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(params=["auto", "iaga+", "iaga", "tga", "clga"])
def method(request, monkeypatch):
    """Auto's surrogate gets only a short turn, or it would be most of these tests' time."""
    monkeypatch.setattr("iagacore.methods.auto.shares.SURROGATE_OPENING", 24)
    monkeypatch.setattr("iagacore.methods.auto.shares.SURROGATE_GROWTH", 4)
    return request.param
