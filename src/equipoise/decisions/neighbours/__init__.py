"""The exact radius search behind decision points."""

from equipoise.decisions.neighbours.counts import NeighbourCounts
from equipoise.decisions.neighbours.kth_patient import kth_patient_distance
from equipoise.decisions.neighbours.search import count_neighbours

__all__ = ["NeighbourCounts", "count_neighbours", "kth_patient_distance"]
