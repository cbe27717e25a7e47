"""How far one must look to meet k other patients: the scale on which to choose a radius."""

from functools import partial
from itertools import pairwise

import numpy as np

from equipoise.decisions.neighbours.strata import checked_points, checked_queries, split
from equipoise.model import Bools, Floats, Ints
from equipoise.progress import parallel_map

QUERIES_PER_TASK = 256
ROWS_AT_ONCE = 2048


def kth_patient_distance(
    points: Floats,
    patients: Ints,
    k: int,
    *,
    queries: Ints,
    strata: Ints | None = None,
    among: Bools | None = None,
) -> Floats:
    """The distance from each query to the k-th nearest other patient of its stratum.

    A patient is as near as their nearest hour. It is infinite where there are fewer than k.
    Every query meets every row, so pass a sample of queries. The other arguments are those of
    `count_neighbours`.
    """
    points = checked_points(points, patients=patients, strata=strata, among=among)
    queries = checked_queries(queries, len(points))
    if k < 1:
        raise ValueError("k must be at least 1.")
    distances = np.full(len(queries), np.inf)
    for stratum in split(patients, strata, among, queries):
        eligible = stratum.patients[stratum.eligible]
        known, sizes = np.unique(eligible, return_counts=True)
        if len(known) < k:
            continue
        rows = stratum.rows[stratum.eligible][np.argsort(eligible, kind="stable")]
        starts = np.r_[0, np.cumsum(sizes)]
        own = stratum.patients[stratum.queries]
        own = np.where(np.isin(own, known), np.searchsorted(known, own), len(known))
        asked = np.c_[stratum.rows[stratum.queries], own]
        tasks = np.array_split(asked, -(-len(asked) // QUERIES_PER_TASK))
        found = parallel_map(partial(_search, points, rows, starts, k), tasks, "nearest patients")
        distances[stratum.places] = np.concatenate(found)
    return distances


def _search(points: Floats, rows: Ints, starts: Ints, k: int, asked: Ints) -> Floats:
    """`rows[starts[p] : starts[p + 1]]` are patient p's; `asked` pairs a row with its patient."""
    from scipy.spatial.distance import cdist

    queries = points[asked[:, 0]].astype(float)
    centre = np.median(queries, axis=0)
    pulls = np.c_[2 * (centre - queries), np.ones(len(queries))]
    n_patients = len(starts) - 1
    cuts = np.searchsorted(starts, np.arange(0, len(rows), ROWS_AT_ONCE))
    # Squared distances, short of the query's own squared length, which changes no rank.
    nearest = np.full((len(queries), n_patients + 1), np.inf)  # the last: a patient without rows
    for first, last in pairwise(np.unique([*cuts, n_patients])):
        block = points[rows[starts[first] : starts[last]]] - centre
        scores = pulls @ np.c_[block, np.einsum("ij,ij->i", block, block)].T
        nearest[:, first:last] = np.minimum.reduceat(scores, starts[first:last] - starts[first], 1)
    nearest[np.arange(len(queries)), asked[:, 1]] = np.inf
    kth = [np.argpartition(row, k - 1)[k - 1] for row in nearest]
    return np.array(
        [
            cdist([query], points[rows[starts[patient] : starts[patient + 1]]]).min()
            if np.isfinite(row[patient])
            else np.inf
            for query, row, patient in zip(queries, nearest, kth, strict=True)
        ]
    )
