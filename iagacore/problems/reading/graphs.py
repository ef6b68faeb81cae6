"""DIMACS graphs, as stable set or clique problems."""

from array import array

import numpy as np

from iagacore import checks
from iagacore.problems.graphs import StableSet
from iagacore.problems.reading.lines import Lines, check_count, number, unexpected, whole


def read_graph(lines: Lines, complement: bool) -> StableSet:
    """A clique is a stable set of the complement."""
    lines.comment_marks += "dvx"  # these lines describe the generator
    header = lines.first()
    if header[:2] not in (["p", "edge"], ["p", "edges"], ["p", "col"]) or len(header) != 4:
        raise unexpected("the header 'p edge VERTICES EDGES'", header)
    n_bits = whole(header[2], "the number of vertices", 1, checks.MAX_BITS)
    declared = whole(header[3], "the number of edges", 0, checks.MAX_PARTS)
    if complement:
        n_pairs = n_bits * (n_bits - 1) // 2
        checks.within_limit("the complement's edges", n_pairs - declared, checks.MAX_PARTS)
    ends = array("q")
    given: dict[int, float] = {}
    for tokens in lines:
        if tokens[0] == "n" and len(tokens) == 3:
            if (vertex := whole(tokens[1], "a vertex", 1, n_bits)) in given:
                raise ValueError(f"vertex {vertex} has a weight already")
            given[vertex] = number(tokens[2], "a vertex's weight")
            continue
        if tokens[0] != "e" or len(tokens) != 3:
            raise unexpected("an edge 'e u v' or a weight 'n v w'", tokens)
        if len(ends) == 4 * declared:
            check_count("edges", declared + 1, declared)
        ends.append(whole(tokens[1], "a vertex", 1, n_bits))
        ends.append(whole(tokens[2], "a vertex", 1, n_bits))
    edges = np.asarray(ends).reshape(-1, 2) - 1
    if sum(min(abs(weight), 2**53) for weight in given.values()) >= 2**53:
        raise ValueError("the weights sum past 2^53, where values would be rounded")
    weights = np.ones(n_bits)
    weights[np.array(list(given), int) - 1] = list(given.values())
    graph = StableSet(edges, weights)
    if len(edges) != declared:  # edges listed both ways may be declared once
        check_count("edges", len(graph.edges) if len(edges) > declared else len(edges), declared)
    if not complement:
        return graph
    apart = np.triu(np.ones((n_bits, n_bits), bool), 1)
    apart[graph.edges[:, 0], graph.edges[:, 1]] = False
    return StableSet(np.argwhere(apart), weights)
