import numpy as np
import pandas as pd
import pytest
from tests.onset.study import inputs, stays_table

from equipoise.features.apache import apache_ii

WELL = {"heart_rate": 80, "map": 85, "resp_rate": 16, "temperature": 37, "gcs": 15}


def score(*results, age=40, usual=WELL):
    rows = [*((name, 1, value) for name, value in usual.items()), *results]
    table = (
        pd.DataFrame(rows, columns=["concept", "time", "value"])
        .astype({"value": float})
        .assign(stay=0)
    )
    stays = stays_table(1, age=age)
    return apache_ii(stays, inputs(stays, table)["measurements"]).item()


def test_a_case_worked_on_paper():
    results = [
        ("temperature", 2, 39.2),  # 3
        ("map", 3, 49),  # 4
        ("map", 4, 115),  # less bad
        ("heart_rate", 5, 110),  # 2
        ("gcs", 6, 9),  # 6
        ("creatinine", 7, 2.0),  # 3
        ("wbc", 8, 15),  # 1
        ("sodium", 24, 110),  # too late
    ]
    assert score(*results, age=70) == 3 + 4 + 2 + 6 + 3 + 1 + 5


@pytest.mark.parametrize(
    ("results", "points"),
    [
        ([("pao2", 2, 58), ("fio2", 3, 1.0)], 3),  # the oxygen came after the gas
        ([("fio2", 1, 1.0), ("pao2", 2, 100), ("paco2", 2, 40)], 4),  # a gradient of 563
        ([("bicarbonate", 2, 16)], 3),
        ([("bicarbonate", 2, 16), ("ph", 2, 7.4)], 0),
    ],
)
def test_gases(results, points):
    assert score(*results) == points


def test_no_score_without_a_gcs():
    assert np.isnan(score(usual={name: value for name, value in WELL.items() if name != "gcs"}))
