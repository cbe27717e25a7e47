import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from equipoise.decisions.sweep.agreement import (
    adjusted_rand,
    compare_runs,
    consistency,
    jaccard,
    overlaps,
    recurrence,
)
from equipoise.decisions.sweep.choice import choose, stable_clusters
from equipoise.decisions.sweep.grid import Configuration


def labels(text):
    """A digit for each point's cluster, and a dot for noise."""
    return np.array([-1 if mark == "." else int(mark) for mark in text])


@pytest.mark.parametrize(
    ("first", "second", "score"),
    [
        ("000111", "111000", 1),  # names do not matter
        ("000111", "001111", 5 / 6),  # {0,1,2} keeps 2 points, {3,4,5} keeps 3
        ("001122", "000000", 1),  # anything is consistent with one big cluster
        ("000000", "001122", 2 / 6),  # but not the other way round
        # The first cluster shares 3 points with 1 (Jaccard 3/10) and 2 with 0 (2/5): 0 wins.
        ("0000011111", "0011111111", 7 / 10),
        ("00..11", "00.111", 5 / 6),  # one point leaves the noise
        ("000111", "......", 0),
        ("..0011", "......", 2 / 6),
        ("000222", "000222", 1),  # a label that is not used
    ],
)
def test_consistency_on_cases_worked_on_paper(first, second, score):
    assert consistency(overlaps(labels(first), labels(second))) == pytest.approx(score)


def test_jaccard_counts_noise_in_the_union():
    table = overlaps(labels("00011."), labels("00.111"))
    np.testing.assert_allclose(jaccard(table), [[2 / 3, 0], [0, 2 / 3]])


@pytest.mark.parametrize("seed", range(5))
def test_adjusted_rand_equals_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    first = rng.integers(-1, 4, size=200)
    second = np.where(rng.random(200) < 0.6, first, rng.integers(-1, 6, size=200))
    expected = adjusted_rand_score(first, second)
    assert adjusted_rand(overlaps(first, second)) == pytest.approx(expected)


def test_shuffling_leaves_the_consistency_of_chance():
    quarters, whole = np.arange(4000) % 4, np.zeros(4000, int)

    scores = compare_runs(np.array([quarters, quarters, whole]), np.random.default_rng(0))

    assert scores[:, 0, 1] == pytest.approx([1, 1, 0.25], abs=0.03)
    assert scores[:, 0, 2].tolist() == [1, 0, 1]
    assert np.isnan(scores[:, 0, 0]).all()


def test_recurrence_is_the_median_and_ignores_no_run():
    others = np.array([labels("00001111"), labels("00011111"), labels("00000000")])
    assert recurrence(labels("00001111"), others) == pytest.approx([3 / 4, 4 / 5])


def test_one_big_cluster_does_not_win_by_being_consistent():
    grid = [Configuration("UMAP", "euclidean", size) for size in (10, 20, 30)]
    runs = ["00000000"] * 4 + ["00001111", "00011111"]

    comparison, run = choose(grid, np.array([*map(labels, runs)]), np.random.default_rng(0))

    assert comparison.consistency[0, 0] == 1
    assert (comparison.chosen, run) == (2, 4)


@pytest.mark.parametrize(
    ("recurs", "regions"), [([1, 0.8], [0, 1]), ([1, 0.3], []), ([0.3, 1], [1]), ([0, 0], [])]
)
def test_the_biggest_cluster_is_a_region_only_beside_another(recurs, regions):
    assert stable_clusters(labels("00000011"), np.array(recurs), 0.75).tolist() == regions
