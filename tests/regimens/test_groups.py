from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from benchmarks import regimen_data as planted
from benchmarks.regimen_validation import MISSING, recovery
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import StandardScaler

from equipoise.errors import TooFewDataError
from equipoise.parameters import load_parameters
from equipoise.regimens.methods import elbow
from equipoise.regimens.naming import label
from equipoise.regimens.tree import bootstrap_stability, grow_tree
from equipoise.regimens.vectors import scale_treatments

CHOP = ["cyclophosphamide", "doxorubicin", "vincristine", "prednisone"]


def settings(env="base", **changes):
    quick = {"clustering": {"bootstraps": 8, "max_level": 16} | changes.pop("clustering", {})}
    values = quick | {"levels": {"compared": [2]}} | changes
    return load_parameters({"treatment_variation": values}, env).treatment_variation


def cohort_of(*counted):
    """One patient per admission, and no doses."""
    regimens = [drugs for count, drugs in counted for _ in range(count)]
    rows = [(row, drug, np.nan) for row, drugs in enumerate(regimens) for drug in drugs]
    doses = pd.DataFrame(rows, columns=["admission", "treatment", "dose"])
    return planted.cohort_of(np.arange(len(regimens)), doses)


def labels_of(cohort, **changes):
    levels = planted.find_levels(cohort, settings(**changes), 0)
    return levels.groups.query("level == @levels.chosen")["label"].tolist()


def draw(seed, patients=221, admissions=605):
    rng = np.random.default_rng(seed)
    patients = planted.draw_patients(rng, patients, admissions)
    regimens = planted.draw_regimens(rng, patients)
    return planted.draw_cohort(rng, patients, regimens), regimens


@pytest.mark.parametrize("missing", MISSING)
def test_planted_regimens_are_recovered_at_the_recommended_level(missing):
    assert recovery(500, missing, settings())["index"] >= 0.9


@pytest.mark.parametrize(
    ("shares", "expected"),
    [
        (dict.fromkeys([*CHOP, "rituximab"], 0.7), "R-CHOP"),
        (dict.fromkeys(CHOP, 1) | {"rituximab": 0.5, "etoposide": 0.69}, "(R)-CHOP"),
        (dict.fromkeys([*CHOP, "etoposide"], 1) | {"rituximab": 0.49}, "EPOCH"),
        (dict.fromkeys([*CHOP, "venetoclax", "rituximab"], 1), "R-CHOP + venetoclax"),
        (dict.fromkeys(CHOP[:3], 1), "CHOP without prednisone"),
        ({"ibrutinib": 0.9, "rituximab": 0.6}, "(rituximab) + ibrutinib"),
        ({"bendamustine": 1, "rituximab": 1}, "BR"),
        ({"prednisone": 0.6, "etoposide": 0.4}, "uncertain"),
    ],
)
def test_labels(shares, expected):
    assert label(shares, settings().labels).text == expected


def test_a_missing_drug_is_a_variant_but_a_named_minority_is_a_regimen():
    epoch, ice = [*CHOP, "etoposide"], ["ifosfamide", "carboplatin", "etoposide"]
    cohort = cohort_of((270, epoch), (30, epoch[1:]), (100, ice), (40, CHOP))
    assert labels_of(cohort) == ["EPOCH", "ICE", "CHOP"]


def test_the_user_can_set_the_level_within_what_the_data_hold():
    cohort = cohort_of((50, ["a"]), (40, []), (30, ["b"]), (20, ["a", "c"]))
    assert labels_of(cohort) == ["a", "no listed treatment", "b", "a + c"]
    assert len(labels_of(cohort, level=2)) == 2
    with pytest.raises(TooFewDataError, match="only 4 distinct"):
        labels_of(cohort, level=5)
    with pytest.raises(TooFewDataError, match="same treatment"):
        labels_of(cohort_of((50, ["a"])))


def test_groups_that_differ_only_in_dose_say_so():
    cohort = cohort_of((100, CHOP), (30, ["ibrutinib"]))
    doses = cohort.doses.assign(dose=np.where(cohort.doses["admission"] < 30, 50.0, 100.0))
    assert "CHOP, lower doses" in labels_of(replace(cohort, doses=doses), level=3)


def test_match_and_uncertainty_worked_on_paper():
    cohort = cohort_of((100, ["a", "x", "y"]), (30, ["b"]), (30, ["c"]))
    curve = pd.DataFrame({"k": [3], "elbow": [True]})
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(planted, "sweep_k_means", lambda *_: curve)
        scores = planted.find_levels(cohort, settings(), 0).scores.set_index("level")
    measures = ["match", "match_groups", "uncertainty", "described"]
    assert scores.loc[2, measures].tolist() == pytest.approx([100 / 160, 1 / 3, 60, 100 / 160])
    assert scores.loc[3, measures].tolist() == [1, 1, 0, 1]


def test_the_published_tree_is_scipys_on_z_scores():
    (cohort, _), own = draw(1), settings("published")
    doses = cohort.doses.pivot(index="admission", columns="treatment", values="dose").fillna(0)
    expected = linkage(StandardScaler().fit_transform(doses), "ward")
    tree = grow_tree(scale_treatments(cohort, own.clustering, own.labels), own.clustering, 0)
    for level in (2, 9, 16):
        assert adjusted_rand_score(tree.groups(level), fcluster(expected, level, "maxclust")) == 1
    assert sorted(tree.branches(9)["joins_next"][:-1]) == pytest.approx(expected[-8:, 2])


def test_pooled_leaves_keep_the_regimens_and_chance_splits_are_unstable():
    (cohort, regimens), own = draw(2, 1000, 3000), settings(clustering={"max_leaves": 200})
    treatments = scale_treatments(cohort, own.clustering, own.labels)
    tree = grow_tree(treatments, own.clustering, 0)
    assert len(tree.leaves) <= 200
    assert adjusted_rand_score(regimens, tree.groups(8)) > 0.9
    least = bootstrap_stability(tree, treatments, own.clustering, 0).groupby("level").min()
    assert least.loc[8, "stability"] > 0.9 > least.loc[16, "stability"]


def test_the_elbow_is_where_the_curve_bends():
    assert elbow(np.array([100.0, 70, 40, 10, 9, 8, 7, 6])) == 4
