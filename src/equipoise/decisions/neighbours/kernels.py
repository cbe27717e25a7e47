"""The compiled loops of the search: mark the neighbours of 64 queries, then tally them.

Distances are taken in float32. A pair too close to a radius for that is measured again in
float64 on the original points, so rounding never changes a count.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from equipoise.decisions.neighbours.lanes import add_box_gaps, add_distances, at_most, lowest_bit
from equipoise.decisions.neighbours.leaves import LEAF, STEP, Leaves
from equipoise.model import Floats, Ints


class Tile(NamedTuple):
    """Up to 64 queries that lie close together."""

    coordinates: Floats
    """By axis and query, filled up to 64."""
    rows: Ints
    low: Floats
    high: Floats
    inside: Floats
    outside: Floats
    """By radius: the squared float32 distances between which a pair needs float64."""


class Marks(NamedTuple):
    """For each query of a tile, the leaves that hold a neighbour."""

    found: Ints
    leaf: Ints
    bits: Ints
    """By query, marked leaf and radius: a bit for each slot within the radius."""


@njit(cache=True, nogil=True)
def mark(
    points: Floats, radii: Floats, leaves: Leaves, tile: Tile, marks: Marks, sums: Floats
) -> None:
    """Rule out leaves by their boxes, and the others' points by as few axes as it takes."""
    coordinates, low, high, rows, eligible = leaves
    queries, query_rows, tile_low, tile_high, inside, outside = tile
    count, marked, bits = marks
    reach = outside[len(radii) - 1]
    real_queries = ~(-2 << (len(query_rows) - 1))
    for leaf in range(len(coordinates)):
        if _squared_gap(low, high, leaf, tile_low, tile_high) > reach:
            continue
        for first in range(0, len(tile_low), STEP):
            add_box_gaps(sums, queries, low, high, leaf, first)
        near = at_most(sums, reach) & real_queries
        while near:
            query = lowest_bit(near)
            near &= near - 1
            for first in range(0, len(queries), STEP):
                add_distances(sums, coordinates, leaf, queries, query, first)
                if not at_most(sums, reach):
                    break
            else:
                for ring in range(len(radii)):
                    within = at_most(sums, inside[ring]) & eligible[leaf]
                    unsure = at_most(sums, outside[ring]) & eligible[leaf] & ~within
                    while unsure:
                        slot = lowest_bit(unsure)
                        unsure &= unsure - 1
                        row = rows[leaf * LEAF + slot]
                        if _distance(points, query_rows[query], row) <= radii[ring]:
                            within |= 1 << slot
                    bits[query, count[query], ring] = within
                marked[query, count[query]] = leaf
                count[query] += 1


@njit(cache=True, fastmath=True, forceinline=True)
def _squared_gap(low: Floats, high: Floats, leaf: int, lower: Floats, upper: Floats) -> float:
    total = zero = np.float32(0)
    for axis in range(len(lower)):
        gap = max(low[leaf, axis] - upper[axis], lower[axis] - high[leaf, axis], zero)
        total += gap * gap
    return total  # type: ignore[return-value]


@njit(cache=True, fastmath=False, forceinline=True)
def _distance(points: Floats, one: int, other: int) -> float:
    total = 0.0
    for axis in range(points.shape[1]):
        gap = np.float64(points[one, axis]) - np.float64(points[other, axis])
        total += gap * gap
    return math.sqrt(total)


@njit(cache=True, nogil=True, error_model="numpy")
def tally(
    marks: Marks,
    patients: Ints,
    actions: Ints,
    left_out: Ints,
    places: Ints,
    table: Ints,
    seen: Ints,
    results: tuple[Ints, Ints, Floats, Ints],
) -> None:
    """Add up each query's marks, ring by ring.

    `patients` and `actions` are by slot, and `left_out` is the patient whom each query ignores.
    `table` (hours by patient and action, then their sum) is zero before and after.
    """
    count, marked, bits = marks
    hours, distinct, votes, with_own = results
    n_actions = hours.shape[2]
    for query in range(len(places)):
        n_seen = 0
        for ring in range(bits.shape[2]):
            for entry in range(count[query]):
                fresh = bits[query, entry, ring]
                if ring:
                    fresh &= ~bits[query, entry, ring - 1]
                start = marked[query, entry] * LEAF
                while fresh:
                    slot = np.uint64(start + lowest_bit(fresh))
                    fresh &= fresh - 1
                    patient = patients[slot]
                    # Always written, but kept only for a new patient: a branch would cost more.
                    seen[np.uint64(n_seen)] = patient
                    n_seen += (table[patient, n_actions] == 0) & (patient != left_out[query])
                    table[patient, n_actions] += 1
                    table[patient, actions[slot]] += 1
            for action in range(n_actions):
                n_hours, n_patients, vote = 0, 0, 0.0
                for place in range(n_seen):
                    taken = table[seen[place], action]
                    n_hours += taken
                    n_patients += taken > 0
                    vote += taken / table[seen[place], n_actions]
                hours[places[query], ring, action] = n_hours
                distinct[places[query], ring, action] = n_patients
                votes[places[query], ring, action] = vote
                with_own[places[query], ring, action] = n_hours + table[left_out[query], action]
        seen[n_seen] = left_out[query]
        for column in range(n_actions + 1):
            for place in range(n_seen + 1):
                table[seen[place], column] = 0
