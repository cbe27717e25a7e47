import numpy as np
import pandas as pd
import pytest

from equipoise.decisions.rules import Condition, describe_rule, find_rule, meets
from equipoise.decisions.verdicts import RULE, UNEXPLAINED, UNSETTLED, judge
from equipoise.parameters import load_parameters


@pytest.fixture
def states():
    rng = np.random.default_rng(0)
    lactate = np.where(rng.random(5000) < 0.3, np.nan, rng.uniform(0.5, 5, 5000).round(1))
    columns = {"map": rng.integers(45, 95, 5000), "heart_rate": rng.normal(85, 15, 5000)}
    return pd.DataFrame(columns | {"lactate": lactate, "female": rng.integers(0, 2, 5000)})


@pytest.mark.parametrize(
    ("planted", "text"),
    [
        ("58 <= map <= 66 and lactate >= 2", "MAP 58 to 66 mmHg and lactate at least 2 mmol/L"),
        ("map <= 60 and female == 0", "MAP at most 60 mmHg and male"),
        ("lactate != lactate", "lactate not measured"),
        ("not lactate > 2", "lactate at most 2 mmol/L (or unknown)"),
        ("map > 0", "no short rule sets these hours apart"),
    ],
)
def test_a_planted_rule_is_recovered_in_clinical_words(states, planted, text):
    inside = states.eval(planted).to_numpy()
    rule = find_rule(states, inside, np.ones(len(states)), 3)
    assert describe_rule(rule) == text
    assert (meets(rule, states) == inside).all()


def test_a_limit_holds_for_a_value_stored_in_single_precision():
    assert Condition("rate", -np.inf, 0.1).holds(pd.DataFrame({"rate": np.float32([0.1])})).all()


@pytest.mark.parametrize(
    ("patients", "signal", "verdict"),
    [
        (400, 0, UNEXPLAINED),
        (400, 9, RULE),
        (8, 0, UNSETTLED),
        (8, 9, UNSETTLED),
        (30, 1.2, UNSETTLED),
    ],
)
def test_a_verdict_needs_enough_patients_and_a_clear_score(patients, signal, verdict):
    rng = np.random.default_rng(0)
    hours = pd.DataFrame({"person": range(patients), "changed": np.arange(patients) % 2 == 0})
    scores = pd.DataFrame(rng.normal(size=(patients, 2)), columns=["from_state", "with_hindsight"])
    scores["with_hindsight"] += signal * hours["changed"]
    assert judge(hours, scores, load_parameters().decision_regions.audit)["verdict"] == verdict
