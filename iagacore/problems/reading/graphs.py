"""DIMACS graphs, as stable set or clique problems."""

from array import array

import numpy as np

from iagacore import checks
from iagacore.problems.graphs import StableSet
from iagacore.problems.reading.lines import Lines, check_count, unexpected, whole


def read_graph(lines: Lines, complement: bool) -> StableSet:
    """A clique is a stable set of the complement."""
    header = lines.first()
    if header[:2] not in (["p", "edge"], ["p", "edges"], ["p", "col"]) or len(header) != 4:
        raise unexpected("the header 'p edge VERTICES EDGES'", header)
    n_bits = whole(header[2], "the number of vertices", 1, checks.MAX_BITS)
    declared = whole(header[3], "the number of edges", 0, checks.MAX_PARTS)
    if complement:
        n_pairs = n_bits * (n_bits - 1) // 2
        checks.within_limit("the complement's edges", n_pairs - declared, checks.MAX_PARTS)
    ends = array("q")
    for tokens in lines:
        if tokens[0] != "e" or len(tokens) != 3:
            raise unexpected("an edge 'e u v'", tokens)
        if len(ends) == 4 * declared:
            check_count("edges", declared + 1, declared)
        ends.append(whole(tokens[1], "a vertex", 1, n_bits))
        ends.append(whole(tokens[2], "a vertex", 1, n_bits))
    edges = np.asarray(ends).reshape(-1, 2) - 1
    graph = StableSet(edges, n_bits=n_bits)
    if len(edges) != declared:  # edges listed both ways may be declared once
        check_count("edges", len(graph.edges) if len(edges) > declared else len(edges), declared)
    if not complement:
        return graph
    apart = np.triu(np.ones((n_bits, n_bits), bool), 1)
    apart[graph.edges[:, 0], graph.edges[:, 1]] = False
    return StableSet(np.argwhere(apart), n_bits=n_bits)
