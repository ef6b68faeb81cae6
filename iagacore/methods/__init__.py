"""The methods: their settings, and what each does between generations."""

from iagacore import checks
from iagacore.adaptation.records import Event
from iagacore.methods.auto.auto import Auto
from iagacore.methods.base import Method, Task
from iagacore.methods.clga.clga import CLGA
from iagacore.methods.genetic.iaga import IAGA, IAGAPlus
from iagacore.methods.genetic.operators import Operator
from iagacore.methods.genetic.tga import TGA

__all__ = [
    "CLGA",
    "IAGA",
    "TGA",
    "Auto",
    "Event",
    "IAGAPlus",
    "Method",
    "Operator",
    "Task",
]

METHODS: dict[str, Method] = {
    "auto": Auto(),
    "iaga+": IAGAPlus(),
    "iaga": IAGA(),
    "tga": TGA(),
    "clga": CLGA(),
}


def method_from(method: str | Method) -> Method:
    if isinstance(method, Method):
        return method
    if isinstance(method, type) and issubclass(method, Method):
        raise TypeError(f"method must be an instance: write {method.__name__}()")
    checks.choice("method", method.lower() if isinstance(method, str) else method, *METHODS)
    return METHODS[method.lower()]
