import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import adjusted_rand_score

from equipoise.stats.ward import ward


@pytest.mark.parametrize("seed", range(3))
def test_weights_give_scipys_tree_of_repeated_points(seed):
    rng = np.random.default_rng(seed)
    points, weights = rng.normal(size=(60, 4)), rng.integers(1, 6, 60)
    copies = np.repeat(np.arange(60), weights)
    expected = linkage(points[copies], "ward")

    merges = ward(squareform(pdist(points, "sqeuclidean")), weights)

    assert np.sqrt(2 * merges.cost) == pytest.approx(expected[-59:, 2])
    for level, cut in enumerate(merges.cuts(20), 1):
        assert adjusted_rand_score(cut[copies], fcluster(expected, level, "maxclust")) == 1


def test_tied_distances_still_give_each_number_of_groups():
    corners = np.array(np.meshgrid(*[[0.0, 1.0]] * 4)).reshape(4, -1).T
    merges = ward(squareform(pdist(corners, "sqeuclidean")), np.ones(16))
    assert [len(set(cut)) for cut in merges.cuts(16)] == list(range(1, 17))
    assert merges.cost.sum() == pytest.approx(16 * 4 * 0.25)  # the total sum of squares
