from typing import final

from iagacore._core.auto.search import Search

@final
class Pyramid(Search): ...
