"""UMAP and t-SNE of one sample. One neighbour search per metric serves every size and seed."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.neighbors import NearestNeighbors

from equipoise.decisions.sweep import tsne, umap
from equipoise.decisions.sweep.grid import Configuration
from equipoise.decisions.sweep.settings import Metric, UmapOptimizer
from equipoise.model import Floats, Ints


@dataclass(frozen=True)
class Projection:
    configuration: Configuration
    graph: Any
    """The sparse, symmetric weights that the layout tries to keep."""

    def layout(self, seed: int, umap_optimizer: UmapOptimizer) -> Floats:
        if self.configuration.method == "t-SNE":
            return tsne.layout(self.graph, seed)
        return umap.layout(self.graph, seed, umap_optimizer)


def prepare(points: Floats, grid: list[Configuration]) -> list[Projection]:
    most = max(configuration.other_points for configuration in grid)
    found = {metric: nearest(points, metric, most) for metric in {each.metric for each in grid}}

    def weigh(configuration: Configuration) -> Projection:
        distances, indices = found[configuration.metric]
        read = np.s_[:, : configuration.other_points]
        distances, indices = distances[read], indices[read]
        if configuration.method == "UMAP":
            return Projection(configuration, umap.fuzzy_graph(distances, indices))
        return Projection(configuration, tsne.affinities(distances, indices, configuration.size))

    return [weigh(configuration) for configuration in grid]


def nearest(points: Floats, metric: Metric, count: int) -> tuple[Floats, Ints]:
    """Each point's nearest other points, exactly."""
    # Bray-Curtis and Canberra are meant for amounts: on signed values they tear at zero.
    amounts = points - points.min(axis=0)
    search = NearestNeighbors(n_neighbors=count, metric=metric, algorithm="brute")
    distances, indices = search.fit(amounts).kneighbors()
    return distances, indices
