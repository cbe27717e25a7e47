import numpy as np
import pandas as pd
import pytest
from tests.onset.study import cohort_of, inputs, run_study, settings, stays_table, ward

from equipoise.onset.habits import measurement_rates
from equipoise.onset.terms import list_terms
from equipoise.onset.units import suspect_units
from equipoise.sources.dictionary import concept


def test_table_one_agrees_with_pandas_and_hides_what_would_reveal_a_small_cell():
    stays, results = ward(300)
    stays["sex"] = np.where(
        stays["onset"].notna().cumsum().between(1, 2) & stays["onset"].notna(), "F", "M"
    )
    table = run_study(inputs(stays, results), ["onset_cohort_shared"])["onset_cohort_shared"][
        "table_one"
    ]
    cases = table[table["outcome"] == "Onset"].set_index("variable")
    lactate = cases.loc["Lactate (mmol/L), highest in first 24 h"]
    assert lactate["q75"] == pytest.approx(
        results.loc[stays["onset"].notna(), "value"].quantile(0.75)
    )
    assert cases.loc["Total", "stays"] == stays["onset"].count()
    assert cases.loc["Female", "stays"].isna().tolist() == [False, True, True]


def test_rates_count_only_the_time_at_risk():
    stays = stays_table(2, onset=[24, np.nan])
    data = inputs(
        stays,
        pd.DataFrame({"stay": 0, "concept": "lactate", "time": [1.0, 2, 3, 30], "value": 2.0}),
    )
    chosen = settings()
    rates = measurement_rates(
        cohort_of(data, chosen)[0], list_terms(chosen.features), data["measurements"]
    )
    rates = rates.set_index("concept")[["results_per_day", "percent_of_stays"]]
    assert rates.loc[["lactate", "gcs"]].to_numpy().tolist() == [[1, 50], [0, 0]]


def profile(name, **sites):
    low, high = concept(name).range
    return pd.DataFrame(
        {"site": site, "concept": name, "count": len(values), "dropped": 0}
        | {"below": np.mean(values < low), "above": np.mean(values > high)}
        | {f"q{percent}": np.percentile(values, percent) for percent in (1, 5, 25, 50, 75, 95, 99)}
        for site, values in sites.items()
    )


SPREAD = np.random.default_rng(0).normal(size=2000)
SOME = np.arange(2000) % 5 == 0


@pytest.mark.parametrize(
    ("name", "usual", "odd", "looks_like"),
    [
        (
            "calcium",
            8.4 + SPREAD / 2,
            np.where(SOME, 1.15, 8.4 + SPREAD / 2),
            "Ionised calcium (mmol/L)",
        ),
        ("calcium", 8.4 + SPREAD / 2, np.where(SOME, 2.1, 8.4 + SPREAD / 2), "Calcium in mmol/L"),
        ("hemoglobin", 11 + SPREAD, (11 + SPREAD) / 1.61, "Haemoglobin in mmol/L"),
        ("bilirubin", np.exp(SPREAD / 2), 17.1 * np.exp(SPREAD / 2), "Bilirubin in µmol/L"),
        ("lactate", np.exp(SPREAD / 3), 2.2 * np.exp(SPREAD / 1.5), None),  # only sicker
        ("ast", 25 * np.exp(SPREAD / 3), 60 * np.exp(SPREAD), None),
    ],
)
def test_other_units_are_noticed_at_the_site_that_has_them(name, usual, odd, looks_like):
    found = suspect_units(profile(name, a=usual, b=odd))
    assert found[["site", "looks_like"]].to_numpy().tolist() == (
        [["b", looks_like]] if looks_like else []
    )
