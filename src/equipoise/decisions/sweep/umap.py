"""UMAP's graph and layout (McInnes, Healy and Melville, "UMAP: Uniform Manifold Approximation
and Projection for Dimension Reduction").

Importing any part of umap-learn first compiles for longer than the whole sweep takes, so it is
loaded only when asked for. The tests compare both steps with it.
"""

from functools import cache
from typing import Any

import numpy as np
from numba import njit
from scipy import sparse

from equipoise.decisions.sweep.settings import UmapOptimizer
from equipoise.model import Floats, Ints

# Similarity in the plane is 1 / (1 + A d^2B): the fit for min_dist=0, which suits clustering.
A, B = 1.9328, 0.7905
EPOCHS = 500
NEGATIVE_SAMPLES = 5
# The forces are tabulated by the leading bits of a float32 squared distance: 64 steps an octave.
DROPPED_BITS = 17


def fuzzy_graph(distances: Floats, indices: Ints) -> Any:
    """The fuzzy union of each point's memberships, from its nearest other points."""
    count, others = distances.shape
    nearest = np.where(distances > 0, distances, distances[:, -1:]).min(axis=1, keepdims=True)
    beyond = np.maximum(distances - nearest, 0)
    scale = distances.sum(axis=1, keepdims=True) / (others + 1) + np.finfo(float).tiny
    low, high = np.log(1e-3 * scale), np.log(1e3 * scale)
    for _ in range(24):
        middle = (low + high) / 2
        memberships = np.exp(-beyond / np.exp(middle))
        too_wide = memberships.sum(axis=1, keepdims=True) > np.log2(others + 1)
        low, high = np.where(too_wide, low, middle), np.where(too_wide, middle, high)
    starts = np.arange(count + 1) * others
    directed = sparse.csr_matrix((memberships.ravel(), indices.flatten(), starts), (count, count))
    return directed + directed.T - directed.multiply(directed.T)


def layout(graph: Any, seed: int, optimizer: UmapOptimizer = "builtin") -> Floats:
    rng = np.random.default_rng(seed)
    positions = _smooth_start(graph, rng)
    if optimizer == "umap-learn":
        return _with_umap_learn(graph, positions, seed)
    edges = graph.tocoo()
    rates = edges.data / edges.data.max()
    # Shuffled, successive steps move different points, and the processor overlaps them.
    used = rng.permutation(np.flatnonzero(rates * EPOCHS >= 1))
    ends = np.c_[edges.row[used], edges.col[used]].astype(np.uint32)
    due = np.empty(len(used) + 1, np.uint32)
    credit = np.zeros(len(used), np.float32)
    rates = rates[used].astype(np.float32)
    _descend(positions, ends, rates, credit, due, *_forces(), rng.integers(2**63, dtype=np.uint64))
    return positions


def _smooth_start(graph: Any, rng: np.random.Generator) -> Floats:
    """Random positions, averaged along the graph so that neighbours do not start far apart."""
    positions = rng.normal(size=(graph.shape[0], 2))
    degrees = np.asarray(graph.sum(axis=1))
    for _ in range(50):
        positions = (positions + graph @ positions / degrees) / 2
    positions = 10 * (positions - positions.min(axis=0)) / np.ptp(positions, axis=0).clip(1e-300)
    return np.asarray(positions + rng.normal(scale=0.01, size=positions.shape), np.float32)


@cache
def _forces() -> tuple[Floats, Floats]:
    """Pull and push per unit of separation, at the middle of each step of the table."""
    steps = np.arange(0x7F800000 >> DROPPED_BITS, dtype=np.uint32)
    squared = ((2 * steps + 1) << (DROPPED_BITS - 1)).view(np.float32).astype(float)
    similarity = 1 / (1 + A * squared**B)
    pull = -2 * A * B * squared ** (B - 1) * similarity
    push = 2 * B * similarity / (0.001 + squared)
    return pull.astype(np.float32), push.astype(np.float32)


@njit(cache=True, nogil=True, fastmath=True)
def _descend(
    positions: Floats,
    ends: Ints,
    rates: Floats,
    credit: Floats,
    due: Ints,
    pull: Floats,
    push: Floats,
    state: Any,
) -> None:
    count = np.uint64(len(positions))
    for epoch in range(EPOCHS):
        step = np.float32(1 - epoch / EPOCHS)
        n_due = 0
        for edge in range(len(rates)):
            earned = credit[edge] + rates[edge]
            credit[edge] = earned - np.float32(earned >= 1)
            due[n_due] = edge
            n_due += earned >= 1
        for place in range(n_due):
            head, tail = ends[due[place], 0], ends[due[place], 1]
            x, y = positions[head, 0], positions[head, 1]
            along, across = _force(pull, x - positions[tail, 0], y - positions[tail, 1])
            positions[tail, 0] -= step * along
            positions[tail, 1] -= step * across
            for _ in range(NEGATIVE_SAMPLES):
                state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
                other = ((state >> np.uint64(32)) * count) >> np.uint64(32)
                away = _force(push, x - positions[other, 0], y - positions[other, 1])
                along += away[0]
                across += away[1]
            positions[head, 0] = x + step * along
            positions[head, 1] = y + step * across


@njit(cache=True, fastmath=True, forceinline=True)
def _force(table: Floats, along: Any, across: Any) -> tuple[Any, Any]:
    squared = np.float32(along * along + across * across)
    strength = table[squared.view(np.uint32) >> np.uint32(DROPPED_BITS)]
    most = np.float32(4)
    return min(max(strength * along, -most), most), min(max(strength * across, -most), most)


def _with_umap_learn(graph: Any, start: Floats, seed: int) -> Floats:
    from umap.umap_ import simplicial_set_embedding

    positions: Floats = simplicial_set_embedding(
        data=None,
        graph=graph.astype(np.float32),
        n_components=2,
        initial_alpha=1.0,
        a=A,
        b=B,
        gamma=1.0,
        negative_sample_rate=NEGATIVE_SAMPLES,
        n_epochs=EPOCHS,
        init=start,
        random_state=np.random.RandomState(seed),
        metric=None,
        metric_kwds={},
        densmap=False,
        densmap_kwds={},
        output_dens=False,
        compatibility_layout=True,  # its only optimiser that may run in several threads at once
    )[0]
    return positions
