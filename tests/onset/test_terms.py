import numpy as np
import pandas as pd
import pytest
from tests.onset.study import inputs, settings, stays_table

from equipoise.errors import InputError
from equipoise.onset.terms import Features, list_terms, term_values
from equipoise.parameters import load_parameters


@pytest.mark.parametrize("env", ["base", "published", "sepsis_onset"])
def test_there_are_62_physiologic_variables_and_35_indicators(env):
    terms = list_terms(load_parameters(env=env).onset_generalization.features)
    features = Features(terms, np.empty((0, len(terms))))
    assert [features.columns(name).sum() for name in ("combined", "physiologic", "indicators")] == [
        97,
        62,
        35,
    ]


@pytest.mark.parametrize(
    ("hour", "expected"),
    [
        (2, [1, 0, 0, 0, 0]),  # drawn, but not yet reported: the normal value
        (3, [1, 0, 0, 0, 0]),  # reported at this very moment
        (4, [4, 9, 1, 1, 1]),
        (11, [4, 9, 0, 1, 1]),
        (12, [4, 9, 0, 0, 1]),
        (21, [6, 25, 1, 1, 1]),
    ],
)
def test_terms_hold_only_what_was_known(hour, expected):
    stays, terms = stays_table(2), list_terms(settings().features)
    results = {
        "stay": [0, 0, 1],
        "time": [1.0, 20, 0],
        "available": [3.0, 20, 0],
        "value": [4.0, 6, 9],
    }
    measurements = inputs(stays, pd.DataFrame(results).assign(concept="lactate"))["measurements"]
    lactate = [term for term in terms if term.concept == "lactate"]
    assert (
        term_values(lactate, measurements, stays, np.array([0]), np.array([hour]))[0].tolist()
        == expected
    )


def test_the_published_square_is_about_zero():
    terms = list_terms(load_parameters(env="published").onset_generalization.features)
    square = next(term for term in terms if term.name == "sodium_squared")
    assert square.from_input(np.array([130, np.nan])).tolist() == [130**2, 140**2]


def test_a_concept_outside_the_dictionary_needs_a_normal_value():
    with pytest.raises(InputError, match="own_assay"):
        settings(features={"values": ["own_assay"]})
    chosen = settings(features={"values": ["Own assay"], "normal_values": {"own_assay": 3}})
    assert list_terms(chosen.features)[2].normal == 3
