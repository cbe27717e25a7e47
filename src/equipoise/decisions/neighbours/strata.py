"""Checked inputs, cut into the strata that are searched apart."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from equipoise.model import Bools, Floats, Ints

LARGEST_COORDINATE = 1e15  # its square still fits float32


@dataclass(frozen=True)
class Stratum:
    rows: Ints
    """The queries and the points that can be their neighbours, in ascending order."""
    eligible: Bools
    """Which of them can be neighbours."""
    patients: Ints
    """Their patients, renumbered from 0."""
    queries: Ints
    """Positions in `rows`."""
    places: Ints
    """Where each query's answer goes in the result."""


def checked_points(points: Floats, **codes: Ints | Bools | None) -> Floats:
    """A read-only float32 or float64 view in row order, once the codes are known to fit it."""
    points = np.asarray(points)
    if points.ndim != 2 or points.shape[1] == 0:
        raise ValueError("points must have one row per point and at least one column.")
    points = np.ascontiguousarray(points, np.float32 if points.dtype == np.float32 else float)
    if not max(points.max(initial=0), -points.min(initial=0)) <= LARGEST_COORDINATE:
        raise ValueError(f"points must be finite and within ±{LARGEST_COORDINATE:g}.")
    for name, values in codes.items():
        if values is None:
            continue
        if np.shape(values) != (len(points),) or np.asarray(values).dtype.kind not in "biu":
            raise ValueError(f"{name} must hold one code for each row of points.")
    view = points.view()
    view.flags.writeable = False  # so that Numba compiles once for both kinds of array
    return view


def checked_queries(queries: Ints | None, count: int) -> Ints:
    rows = np.arange(count) if queries is None else np.asarray(queries)
    if rows.ndim != 1 or (
        rows.size and (rows.dtype.kind not in "iu" or rows.min() < 0 or rows.max() >= count)
    ):
        raise ValueError("queries must be row numbers of points.")
    return rows.astype(np.int64)


def split(
    patients: Ints, strata: Ints | None, among: Bools | None, queries: Ints
) -> Iterator[Stratum]:
    """Each stratum that holds a query."""
    codes = np.zeros(len(patients), np.int8) if strata is None else np.asarray(strata)
    eligible = np.ones(len(patients), bool) if among is None else np.asarray(among)
    if eligible.dtype != bool:
        raise ValueError("among must hold one boolean for each row of points.")
    needed = eligible.copy()
    needed[queries] = True
    for code in np.unique(codes[queries]):
        rows = np.flatnonzero(needed & (codes == code))
        places = np.flatnonzero(codes[queries] == code)
        renumbered = np.unique(np.asarray(patients)[rows], return_inverse=True)[1]
        positions = np.searchsorted(rows, queries[places])
        yield Stratum(rows, eligible[rows], renumbered, positions, places)
