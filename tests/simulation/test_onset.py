from itertools import permutations

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from tests.simulation import records

NORMAL = {"heart_rate": 80, "map": 85, "resp_rate": 16, "temperature": 37, "gcs": 15, "lactate": 1}
WATCHED = [*NORMAL, "map_arterial", "fio2", "weight", "glucose", "ph", "bun", "wbc", "alt", "inr"]


def eligible(tables):
    return (records.lengths(tables) >= 6) & (records.first_starts(tables) >= 6)


def four_hours_ahead(tables, rng):
    """Physiology, indicators and outcome for cases, and for controls at the cases' times."""
    first = records.first_starts(tables)
    case = np.isfinite(first)
    end = np.where(case, first, rng.choice(first[case & eligible(tables)], len(first)))
    stay = np.flatnonzero(eligible(tables) & (end <= records.lengths(tables)))
    time = end[stay] - 4
    histories = {name: records.history(tables, name) for name in WATCHED}
    values = [np.nan_to_num(histories[n].latest(stay, time), nan=v) for n, v in NORMAL.items()]
    flags = [h.hours_since(stay, time) <= hours for h in histories.values() for hours in (1, 8)]
    return {"values": np.transpose(values), "flags": np.transpose(flags), "case": case[stay]}


@pytest.mark.parametrize(
    ("site", "low", "high"), [("ward", 0.015, 0.06), ("icu_a", 0.12, 0.35), ("icu_b", 0.12, 0.35)]
)
def test_enough_first_starts_come_after_six_hours(simulation, site, low, high):
    tables = simulation.sites[f"simulated_{site}"]
    assert low < np.isfinite(records.first_starts(tables))[eligible(tables)].mean() < high


def test_physiology_transfers_and_habits_do_not(simulation):
    rng = np.random.default_rng(0)
    sites = [four_hours_ahead(tables, rng) for tables in simulation.sites.values()]
    model = make_pipeline(StandardScaler(), LogisticRegression(C=0.1))

    def internal(site, kind):
        scores = cross_val_predict(model, site[kind], site["case"], method="decision_function")
        return roc_auc_score(site["case"], scores)

    def external(train, test, kind):
        model.fit(train[kind], train["case"])
        return roc_auc_score(test["case"], model.decision_function(test[kind]))

    def losses(kind):
        own = [internal(site, kind) for site in sites]
        assert min(own) > 0.7
        pairs = permutations(range(len(sites)), 2)
        return np.array([own[b] - external(sites[a], sites[b], kind) for a, b in pairs])

    assert losses("values").max() < 0.03
    assert losses("flags").mean() > 0.15
