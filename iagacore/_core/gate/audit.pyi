from typing import final

from iagacore._core.base.method import Method
from iagacore._core.gate.records import Records

@final
class Audit(Method):
    def __init__(self, inner: Method, records: Records) -> None: ...
