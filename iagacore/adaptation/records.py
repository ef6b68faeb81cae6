"""Performance records and their four-step order (IAGA paper, section 3.1.1)."""

from bisect import bisect_left
from enum import IntEnum

Record = tuple[int, int, int, int]  # how often each Event happened

UNTRIED = (0.0, 0.0, -1.0, -1.0)


class Event(IntEnum):
    """What came of one application of an operator."""

    ABSOLUTE_IMPROVEMENT = 0  # a child beats the best of the previous generation
    IMPROVEMENT = 1  # a child beats all its parents
    WORSENING = 2  # neither, and a child is worse than all its parents
    PLATEAU_WALK = 3


def defeats(records: list[Record]) -> list[int]:
    """For each record, the number of strictly worse ones: the paper's chi."""
    # Division rounds correctly, so equal frequencies tie exactly.
    merits = [
        (absolute / n, improved / n, -worsened / n, -level / n)
        if (n := absolute + improved + worsened + level)
        else UNTRIED
        for absolute, improved, worsened, level in records
    ]
    ordered = sorted(merits)
    return [bisect_left(ordered, merit) for merit in merits]
