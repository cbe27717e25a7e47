"""Count every query's neighbours, exactly."""

from collections.abc import Sequence

import numpy as np

from equipoise.decisions.neighbours.counts import NeighbourCounts
from equipoise.decisions.neighbours.strata import checked_points, checked_queries, split
from equipoise.model import Bools, Floats, Ints

# Below this many pairs the CPU needs only seconds, which starting torch would use up.
PAIRS_WORTH_A_GPU = 1e11


def count_neighbours(
    points: Floats,
    patients: Ints,
    actions: Ints,
    radii: Sequence[float] | Floats,
    *,
    n_actions: int,
    strata: Ints | None = None,
    queries: Ints | None = None,
    among: Bools | None = None,
    own_patient: bool = False,
    device: str | None = None,
) -> NeighbourCounts:
    """Count the hours, patients and votes for each action within each radius of each query.

    A neighbour is a row of the query's stratum whose float64 Euclidean distance is at most the
    radius. The cost follows the largest radius.

    Args:
        points: Weighted states, one row per hour.
        patients: Each row's patient.
        actions: Each row's action, from 0 to `n_actions - 1`.
        radii: In any order. A kernel threshold r is the radius sqrt(-ln r).
        strata: Each row's stratum; None puts all in one.
        queries: The rows to answer for, in the order of the result; None means all.
        among: Which rows can be neighbours, such as the training hours; None means all.
        own_patient: Whether the query's own patient counts, the query itself included.
        device: A torch device to search on. None takes a CUDA GPU for a large search if there is
            one, and otherwise the compiled search on all cores.
    """
    points = checked_points(points, patients=patients, actions=actions, strata=strata, among=among)
    queries = checked_queries(queries, len(points))
    actions = np.asarray(actions).astype(np.int64)
    if actions.min(initial=0) < 0 or actions.max(initial=0) >= n_actions:
        raise ValueError(f"actions must lie between 0 and {n_actions - 1}.")
    limits = np.asarray(radii, float)
    if limits.ndim != 1 or limits.size == 0 or not (np.isfinite(limits) & (limits >= 0)).all():
        raise ValueError("radii must be one or more finite numbers, none negative.")
    ascending, asked = np.unique(limits, return_inverse=True)

    if device is None and len(queries) * len(points) > PAIRS_WORTH_A_GPU:
        import torch

        device = "cuda" if torch.cuda.is_available() else None

    counts = NeighbourCounts.zeros(len(queries), len(ascending), n_actions)
    for stratum in split(patients, strata, among, queries):
        if device is None:
            from equipoise.decisions.neighbours.on_cpu import count_on_cpu

            count_on_cpu(points, actions, stratum, ascending, own_patient, counts)
        else:
            from equipoise.decisions.neighbours.on_device import count_on_device

            count_on_device(points, actions, stratum, ascending, own_patient, counts, device)
    if np.array_equal(limits, ascending):
        return counts
    return NeighbourCounts(*(array[:, asked] for array in vars(counts).values()))
