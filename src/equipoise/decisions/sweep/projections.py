"""UMAP and t-SNE of one sample. One neighbour search per metric serves every size and seed."""

from collections.abc import Callable
from functools import partial
from operator import call

from sklearn.neighbors import NearestNeighbors

from equipoise.decisions.sweep import tsne, umap_layout
from equipoise.decisions.sweep.grid import Configuration
from equipoise.decisions.sweep.settings import Metric
from equipoise.model import Floats, Ints
from equipoise.progress import parallel_map


def project(points: Floats, grid: list[Configuration], seeds: Ints) -> list[Floats]:
    """A layout for each of `seeds`, which has a row for each configuration."""
    most = max(configuration.other_points for configuration in grid)
    found = {metric: nearest(points, metric, most) for metric in {each.metric for each in grid}}
    runs: list[Callable[[], Floats]] = []
    for each, own in zip(grid, seeds.tolist(), strict=True):
        distances, indices = found[each.metric]
        distances, indices = distances[:, : each.other_points], indices[:, : each.other_points]
        if each.method == "UMAP":
            lay_out = partial(umap_layout.layout, distances, indices)
        else:
            lay_out = partial(tsne.layout, tsne.affinities(distances, indices, each.size))
        runs += [partial(lay_out, seed) for seed in own]
    with umap_layout.layouts_in_threads():
        return parallel_map(call, runs, "projections")


def nearest(points: Floats, metric: Metric, count: int) -> tuple[Floats, Ints]:
    """Each point's nearest other points, exactly."""
    # Bray-Curtis and Canberra are meant for amounts: on signed values they tear at zero.
    amounts = points - points.min(axis=0)
    search = NearestNeighbors(n_neighbors=count, metric=metric, algorithm="brute")
    distances, indices = search.fit(amounts).kneighbors()
    return distances, indices
