"""Lists of `i j value`: Max-Cut graphs, Biq Mac matrices and qbsolv's QUBO files."""

from array import array
from typing import NamedTuple

import numpy as np

from iagacore.checks import MAX_BITS, MAX_PARTS, Floats, Ints
from iagacore.problems.graphs import MaxCut
from iagacore.problems.qubo import QUBO
from iagacore.problems.reading.lines import Lines, check_count, number, unexpected, whole


class Entries(NamedTuple):
    n_bits: int
    pairs: Ints  # counted from 0
    values: Floats
    line_numbers: Ints


def read_maxcut(lines: Lines) -> MaxCut:
    """Edges between the same vertices add up."""
    n_bits, pairs, values, _ = _read_sized(lines, widths=(2, 3))
    return MaxCut(np.column_stack([pairs, values]), n_bits=n_bits)


def read_biqmac(lines: Lines) -> QUBO:
    """Only one triangle of the symmetric matrix is listed."""
    entries = _read_sized(lines, widths=(3,))
    factors = 1 + (entries.pairs[:, 0] != entries.pairs[:, 1])
    return _qubo(lines, entries._replace(values=factors * entries.values))


def read_qubo(lines: Lines) -> QUBO:
    header = lines.first()
    if header[:2] != ["p", "qubo"] or len(header) != 6:
        raise unexpected("the header 'p qubo TOPOLOGY MAX_NODES NODES COUPLERS'", header)
    n_bits = whole(header[3], "the number of nodes", 1, MAX_BITS)
    declared = sum(whole(token, "the number of entries", 0, MAX_PARTS) for token in header[4:])
    return _qubo(lines, _read_entries(lines, n_bits, declared, first=0, widths=(3,)))


def _read_sized(lines: Lines, widths: tuple[int, ...]) -> Entries:
    header = lines.first()
    if len(header) != 2:
        raise unexpected("the header 'SIZE ENTRIES'", header)
    n_bits = whole(header[0], "the size", 1, MAX_BITS)
    declared = whole(header[1], "the number of entries", 0, MAX_PARTS)
    return _read_entries(lines, n_bits, declared, first=1, widths=widths)


def _read_entries(
    lines: Lines, n_bits: int, declared: int, first: int, widths: tuple[int, ...]
) -> Entries:
    indices, values, line_numbers = array("q"), array("d"), array("q")
    last, exact_total = first + n_bits - 1, 0
    for tokens in lines:
        if len(tokens) not in widths:
            raise unexpected("an entry 'i j value'" if 3 in widths else "an edge 'i j'", tokens)
        widths = (len(tokens),)  # one line without a value among others is damaged
        if len(values) == declared:
            check_count("entries", declared + 1, declared)
        indices.append(whole(tokens[0], "an index", first, last))
        indices.append(whole(tokens[1], "an index", first, last))
        value = number(tokens[2], "a value") if len(tokens) == 3 else 1
        if type(value) is int and (exact_total := exact_total + abs(value)) >= 2**51:
            raise ValueError("the values sum past 2^51, where totals would be rounded")
        values.append(value)
        line_numbers.append(lines.number)
    check_count("entries", len(values), declared)
    pairs = np.asarray(indices).reshape(-1, 2) - first
    return Entries(n_bits, pairs, np.asarray(values), np.asarray(line_numbers))


def _qubo(lines: Lines, entries: Entries) -> QUBO:
    """A matrix has one entry for a pair, so a second may mean to add, to replace or to mirror."""
    from scipy.sparse import coo_array

    n_bits, pairs, values, line_numbers = entries
    _, firsts, kinds = np.unique(
        np.sort(pairs) @ [n_bits, 1], return_index=True, return_inverse=True
    )
    if len(firsts) < len(pairs):
        repeat = np.argmax(firsts[kinds] != np.arange(len(pairs)))
        lines.number = int(line_numbers[repeat])
        raise ValueError(
            f"this pair is on line {line_numbers[firsts[kinds[repeat]]]} already; "
            "list each pair once, not in both triangles"
        )
    return QUBO(coo_array((values, (pairs[:, 0], pairs[:, 1])), (n_bits, n_bits)))
