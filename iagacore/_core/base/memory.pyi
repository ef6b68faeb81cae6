from typing import final

from typing_extensions import disjoint_base

@disjoint_base
class Arena: ...

@final
class Ints: ...

@final
class Table: ...

@final
class Chains(Arena):
    def __init__(self, count: int) -> None: ...
