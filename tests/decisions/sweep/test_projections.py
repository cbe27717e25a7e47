import os
import pickle
import subprocess
import sys

import numpy as np
import openTSNE
import pytest
from openTSNE.affinity import PerplexityBasedNN, PrecomputedAffinities
from openTSNE.nearest_neighbors import PrecomputedDistanceMatrix
from openTSNE.tsne import kl_divergence_bh
from scipy.spatial.distance import cdist
from sklearn.manifold import trustworthiness

from equipoise.decisions.sweep import tsne, umap
from equipoise.decisions.sweep.projections import nearest

UMAP_LEARN = """
import pickle, sys
from umap.umap_ import find_ab_params, fuzzy_simplicial_set
from equipoise.decisions.sweep import umap

points = pickle.load(sys.stdin.buffer)
graph = fuzzy_simplicial_set(points, 6, None, "precomputed", compatibility_layout=True)[0]
umap.EPOCHS = 100
pickle.dump((graph, find_ab_params(1, 0), umap.layout(graph, 0, "umap-learn")), sys.stdout.buffer)
"""


def cloud(count):
    rng = np.random.default_rng(0)
    return rng.normal(size=(count, 4)) * [3, 2, 1, 0.5] + 12 * rng.integers(2, size=(count, 1))


@pytest.mark.parametrize("metric", ["euclidean", "braycurtis", "manhattan", "canberra"])
def test_distances_are_scipys_on_values_counted_from_their_minimum(metric):
    points = cloud(80)
    points[0] = points.min(axis=0)
    amounts = points - points[0]
    every = cdist(amounts, amounts, metric.replace("manhattan", "cityblock"))
    np.fill_diagonal(every, np.inf)
    np.testing.assert_allclose(nearest(points, metric, 9)[0], np.sort(every)[:, :9])


def test_umap_agrees_with_umap_learn():
    points = cloud(80)
    # Interpreted, umap-learn starts in seconds; compiled, it takes a minute on a fresh install.
    answer = subprocess.run(
        [sys.executable, "-c", UMAP_LEARN],
        input=pickle.dumps(cdist(points, points).astype(np.float32)),
        env=os.environ | {"NUMBA_DISABLE_JIT": "1", "PYTHONPATH": os.pathsep.join(sys.path)},
        stdout=subprocess.PIPE,
        check=True,
    )
    their_graph, curve, their_layout = pickle.loads(answer.stdout)

    graph = umap.fuzzy_graph(*nearest(points, "euclidean", 5))

    np.testing.assert_allclose(graph.toarray(), their_graph.toarray(), atol=1e-4)
    assert pytest.approx(curve, abs=1e-4) == (umap.A, umap.B)
    theirs = trustworthiness(points, their_layout)
    assert theirs > 0.9
    assert trustworthiness(points, umap.layout(graph, 0)) > theirs - 0.01


@pytest.mark.parametrize("scale", [1e-6, 1, 1e6])
def test_tsne_affinities_are_open_tsnes_at_any_scale(scale):
    points = cloud(200)
    index = PrecomputedDistanceMatrix(cdist(points, points), k=30)
    expected = PerplexityBasedNN(perplexity=10, knn_index=index).P.toarray()
    found = tsne.affinities(*nearest(points * scale, "euclidean", 30), 10)
    np.testing.assert_allclose(found.toarray(), expected, atol=1e-7)


def test_tsne_gradient_is_open_tsnes_exact_gradient():
    graph = tsne.affinities(*nearest(cloud(203), "euclidean", 30), 10)
    positions = np.random.default_rng(1).normal(scale=5, size=(2, 203)).astype(np.float32)
    pull, push = np.ones((2, 2, 203), np.float32)

    tsne.attract(positions, tsne.edge_list(graph), pull)
    total = tsne.repel(positions, push)

    expected = kl_divergence_bh(positions.T.astype(float, order="C"), graph, 1, {"theta": 0})[1]
    np.testing.assert_allclose((pull - push / total).T, expected, atol=1e-7)


def test_tsne_fits_as_well_as_open_tsne():
    graph = tsne.affinities(*nearest(cloud(200), "euclidean", 45), 15)
    theirs = openTSNE.TSNE(initialization="random", random_state=0).fit(
        affinities=PrecomputedAffinities(graph.copy())
    )

    def divergence(layout):
        layout = np.array(layout, float)
        return kl_divergence_bh(layout, graph, 1, {"theta": 0}, should_eval_error=True)[0]

    assert divergence(tsne.layout(graph, 0)) < 1.05 * divergence(theirs)
