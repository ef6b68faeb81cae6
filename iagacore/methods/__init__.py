"""The methods: their settings, and what each does between generations."""

from iagacore import checks
from iagacore.adaptation.records import Event
from iagacore.methods.auto import Auto
from iagacore.methods.base import Method, Task
from iagacore.methods.clga import CLGA
from iagacore.methods.iaga import IAGA, IAGAPlus
from iagacore.methods.model import Model
from iagacore.methods.operators import Operator
from iagacore.methods.tga import TGA

__all__ = [
    "CLGA",
    "IAGA",
    "TGA",
    "Auto",
    "Event",
    "IAGAPlus",
    "Method",
    "Model",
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
