"""Lists of `i j value`: Max-Cut graphs, Biq Mac matrices and qbsolv's QUBO files."""

from array import array

import numpy as np

from iagacore.checks import MAX_BITS, MAX_PARTS, Floats, Ints
from iagacore.problems.graphs import MaxCut
from iagacore.problems.qubo import QUBO
from iagacore.problems.reading.lines import Lines, check_count, number, unexpected, whole


def read_maxcut(lines: Lines) -> MaxCut:
    n_bits, pairs, values = _read_sized(lines)
    return MaxCut(np.column_stack([pairs, values]), n_bits=n_bits)


def read_biqmac(lines: Lines) -> QUBO:
    """Only one triangle of the symmetric matrix is listed."""
    n_bits, pairs, values = _read_sized(lines)
    upper, lower = (np.sort(p[p[:, 0] < p[:, 1]] @ [n_bits, 1]) for p in (pairs, pairs[:, ::-1]))
    if len(upper) and np.array_equal(upper, lower):
        raise ValueError("both triangles are listed, so each pair would count four times; keep one")
    return _qubo(n_bits, pairs, np.where(pairs[:, 0] == pairs[:, 1], values, 2 * values))


def read_qubo(lines: Lines) -> QUBO:
    header = lines.first()
    if header[:2] != ["p", "qubo"] or len(header) != 6:
        raise unexpected("the header 'p qubo TOPOLOGY MAX_NODES NODES COUPLERS'", header)
    n_bits = whole(header[3], "the number of nodes", 1, MAX_BITS)
    declared = sum(whole(token, "the number of entries", 0, MAX_PARTS) for token in header[4:])
    return _qubo(n_bits, *_read_entries(lines, n_bits, declared, first=0))


def _read_sized(lines: Lines) -> tuple[int, Ints, Floats]:
    header = lines.first()
    if len(header) != 2:
        raise unexpected("the header 'SIZE ENTRIES'", header)
    n_bits = whole(header[0], "the size", 1, MAX_BITS)
    declared = whole(header[1], "the number of entries", 0, MAX_PARTS)
    return n_bits, *_read_entries(lines, n_bits, declared, first=1)


def _read_entries(lines: Lines, n_bits: int, declared: int, first: int) -> tuple[Ints, Floats]:
    indices, values, last, exact_total = array("q"), array("d"), first + n_bits - 1, 0
    for tokens in lines:
        if len(tokens) != 3:
            raise unexpected("an entry 'i j value'", tokens)
        if len(values) == declared:
            check_count("entries", declared + 1, declared)
        indices.append(whole(tokens[0], "an index", first, last))
        indices.append(whole(tokens[1], "an index", first, last))
        value = number(tokens[2], "a value")
        if type(value) is int and (exact_total := exact_total + abs(value)) >= 2**51:
            raise ValueError("the values sum past 2^51, where totals would be rounded")
        values.append(value)
    check_count("entries", len(values), declared)
    return np.asarray(indices).reshape(-1, 2) - first, np.asarray(values)


def _qubo(n_bits: int, pairs: Ints, values: Floats) -> QUBO:
    from scipy.sparse import coo_array

    return QUBO(coo_array((values, (pairs[:, 0], pairs[:, 1])), (n_bits, n_bits)))
