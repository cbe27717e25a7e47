"""t-SNE (van der Maaten and Hinton, "Visualizing Data using t-SNE") with an exact gradient.

Up to several thousand points, all pairs in vector instructions cost less than openTSNE's tree.
The affinities are openTSNE's, and the descent follows its default schedule.
"""

from typing import Any

import numpy as np
from numba import njit
from openTSNE.affinity import PerplexityBasedNN
from openTSNE.nearest_neighbors import PrecomputedNeighbors

from equipoise.model import Floats, Ints

PHASES = ((12.0, 250), (1.0, 500))  # exaggeration and steps
MOMENTUM, MIN_GAIN, LONGEST_STEP = 0.8, 0.01, 5.0
# Inlined, or a first run would call other machine code than a cached one, and round differently.
_compiled = njit(
    cache=True,
    nogil=True,
    inline="always",
    error_model="numpy",
    fastmath={"reassoc", "contract", "arcp", "nsz"},
)


def affinities(distances: Floats, indices: Ints, perplexity: float) -> Any:
    # The search for each bandwidth starts from 1, so distances are brought to that scale.
    neighbours = PrecomputedNeighbors(indices.copy(), distances / distances.mean())
    return PerplexityBasedNN(perplexity=perplexity, knn_index=neighbours).P


def layout(graph: Any, seed: int) -> Floats:
    count = graph.shape[0]
    positions = np.random.default_rng(seed).normal(scale=1e-4, size=(2, count)).astype(np.float32)
    edges = edge_list(graph)
    pull, push, velocity = np.zeros((3, 2, count), np.float32)
    gains = np.ones_like(positions)
    for exaggeration, steps in PHASES:
        _descend(positions, edges, exaggeration, steps, pull, push, velocity, gains)
    return np.ascontiguousarray(positions.T)


def edge_list(graph: Any) -> tuple[Ints, Ints, Floats]:
    return graph.indptr.astype(np.uint64), graph.indices.astype(np.uint32), graph.data.astype("f4")


@_compiled
def _descend(
    positions: Floats,
    edges: tuple[Ints, Ints, Floats],
    exaggeration: float,
    steps: int,
    pull: Floats,
    push: Floats,
    velocity: Floats,
    gains: Floats,
) -> None:
    count = positions.shape[1]
    for _ in range(steps):
        attract(positions, edges, pull)
        total = repel(positions, push)
        for point in range(count):
            for axis in range(2):
                slope = exaggeration * pull[axis, point] - push[axis, point] / total
                gain, speed = gains[axis, point], velocity[axis, point]
                gain = gain + 0.2 if slope * speed <= 0 else gain * 0.8 + MIN_GAIN
                gains[axis, point] = gain
                velocity[axis, point] = MOMENTUM * speed - count / exaggeration * gain * slope
            length = np.sqrt(velocity[0, point] ** 2 + velocity[1, point] ** 2)
            for axis in range(2):
                velocity[axis, point] *= min(1.0, LONGEST_STEP / length)
                positions[axis, point] += velocity[axis, point]


@_compiled
def attract(positions: Floats, edges: tuple[Ints, Ints, Floats], pull: Floats) -> None:
    starts, others, weights = edges
    one = np.float32(1)
    for point in range(positions.shape[1]):
        x, y = positions[0, point], positions[1, point]
        along = across = np.float32(0)
        for edge in range(starts[point], starts[point + 1]):
            dx, dy = x - positions[0, others[edge]], y - positions[1, others[edge]]
            strength = weights[edge] / (one + dx * dx + dy * dy)
            along += strength * dx
            across += strength * dy
        pull[0, point], pull[1, point] = along, across


@_compiled
def repel(positions: Floats, push: Floats) -> float:
    """Fill `push`, visiting each pair once, and return the sum of similarities that divides it."""
    xs, ys, push_x, push_y = positions[0], positions[1], push[0], push[1]
    one, total = np.float32(1), 0.0
    for point in range(len(xs)):
        x, y = xs[point], ys[point]
        along = across = similarities = np.float32(0)
        for other in range(point):
            dx, dy = x - xs[other], y - ys[other]
            similarity = one / (one + dx * dx + dy * dy)
            similarities += similarity
            dx *= similarity * similarity
            dy *= similarity * similarity
            along += dx
            across += dy
            push_x[other] -= dx
            push_y[other] -= dy
        push_x[point], push_y[point] = along, across
        total += 2 * float(similarities)
    return total
