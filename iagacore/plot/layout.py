"""Where to draw the vertices of a graph."""

from typing import Any

import numpy as np

from iagacore.checks import Floats, Ints

MAX_LAID_OUT = 1500  # vertices; a larger graph is drawn on a circle


def layout(n_vertices: int, edges: Ints) -> Floats:
    """Distances on the page follow distances in the graph (stress majorization)."""
    from scipy.sparse import csgraph, csr_array

    angles = 2 * np.pi * np.arange(n_vertices) / n_vertices
    places = np.column_stack([np.cos(angles), np.sin(angles)])
    if n_vertices > MAX_LAID_OUT or not len(edges):
        return places
    ends = edges.astype(np.int32)  # older SciPy's graph routines take no wider indices
    graph = csr_array((np.ones(len(edges)), (ends[:, 0], ends[:, 1])), (n_vertices,) * 2)
    hops = csgraph.shortest_path(graph, directed=False, unweighted=True)
    joined = np.isfinite(hops)
    # Start from the two leading directions of each component's distances.
    n_parts, parts = csgraph.connected_components(graph, directed=False)
    for part in range(n_parts):
        members = np.flatnonzero(parts == part)
        squares = hops[np.ix_(members, members)] ** 2
        squares = squares - squares.mean(0) - squares.mean(1)[:, None] + squares.mean()
        values, vectors = np.linalg.eigh(-squares / 2)
        leading = (vectors * np.sqrt(np.abs(values)))[:, -2:]
        places[members] = leading + 0.1 * np.random.default_rng(part).normal(size=(len(members), 2))
    weights = np.where(joined & (hops > 0), 1 / np.maximum(hops, 1) ** 2, 0)
    hops, totals = np.where(joined, hops, 0), np.maximum(weights.sum(1, keepdims=True), 1e-9)
    for _ in range(60):
        offsets = places[:, None] - places
        pull = weights * hops / np.maximum(np.linalg.norm(offsets, axis=2), 1e-9)
        places = (places + (weights @ places + (pull[..., None] * offsets).sum(1)) / totals) / 2
    return _tiled(places, parts)


def _tiled(places: Floats, parts: Any) -> Floats:
    """Components side by side in rows, largest first."""
    groups = sorted((np.flatnonzero(parts == p) for p in np.unique(parts)), key=len, reverse=True)
    sizes = [np.ptp(places[group], axis=0) + 0.7 for group in groups]
    width = max(sizes[0][0], np.sqrt(1.4 * sum(map(np.prod, sizes))))
    x = y = row_height = 0.0
    for group, size in zip(groups, sizes, strict=True):
        if x and x + size[0] > width:
            x, y, row_height = 0.0, y - row_height, 0.0
        places[group] += [x - places[group, 0].min(), y - places[group, 1].max()]
        x, row_height = x + size[0], max(row_height, size[1])
    return places
