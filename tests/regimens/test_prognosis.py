from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from benchmarks import regimen_data as planted
from scipy import stats

from equipoise.errors import InputError
from equipoise.parameters import load_parameters
from equipoise.regimens.outcomes import first_admissions, follow
from equipoise.regimens.prognosis import STAYED, compare, compare_prognosis

DOSES = pd.DataFrame({"admission": [0], "treatment": "rituximab"})


def settings(**changes):
    values = {"treatment_variation": {"prognosis": changes}}
    return load_parameters(values).treatment_variation


def prognosis(patients, groups, columns, **changes):
    cohort = planted.cohort_of(np.asarray(patients), DOSES)
    rows = cohort.admissions.assign(**({"died": False, "death_time": np.nan} | columns))
    own = settings(**changes)
    levels = planted.planted_levels(np.asarray(patients), np.asarray(groups), own)
    return compare_prognosis(
        replace(cohort, admissions=rows), rows, levels, own.prognosis, own.levels
    )


def test_patients_count_once_by_first_regimen_and_staying_is_no_response():
    # 40 die in their one admission on regimen 1. 40 others begin on 2, then have 1 twice, and live.
    patients = [*range(40), *np.repeat(range(40, 80), 3)]
    table = prognosis(patients, [1] * 40 + [2, 1, 1] * 40, {"died": np.arange(160) < 40})
    death, stayed = table[table["decides"]], table[table["outcome"] == STAYED]
    assert death[["patients", "events", "verdict"]].to_numpy().tolist() == [
        [40, 40, "worse"],
        [40, 0, "better"],
    ]
    assert stayed["patients"].tolist() == [80, 40]
    assert stayed[["rate", "other_rate"]].iloc[1].tolist() == [0, 1]


@pytest.mark.parametrize(("reference", "verdict"), [("others", "worse"), ("half", "better")])
def test_sixty_percent_is_not_better_than_ninety(reference, verdict):
    rows = np.arange(200)
    columns = {"cured": np.where(rows % 100 < np.where(rows < 100, 60, 90), "Yes", "no")}
    table = prognosis(
        rows,
        rows // 100 + 1,
        columns,
        outcome="cured",
        higher_is_better=True,
        better_than=reference,
    )
    assert table.query("decides")["verdict"].iloc[0] == verdict


def test_small_counts_get_an_exact_test_and_numbers_a_rank_test():
    rows = np.arange(100)
    few = compare(np.isin(rows, [0, 1, 2, 50]) * 1.0, rows < 8, 5)
    assert few.p == pytest.approx(stats.fisher_exact([[3, 5], [1, 91]]).pvalue)
    assert (few.low, few.high) == pytest.approx(stats.binomtest(3, 8).proportion_ci())
    assert compare((rows % 3 == 0) * 1.0, rows < 50, 5).test == "χ²"
    days = compare(rows * 1.0, rows < 30, 5)
    assert (days.low, days.high) == pytest.approx(
        stats.ttest_1samp(rows[:30], 0).confidence_interval()
    )
    assert (days.test, days.rate, days.higher) == ("Mann-Whitney", 14.5, False)
    assert np.isnan(compare(rows * 1.0, rows < 4, 5).p)


def test_outcomes_and_follow_up_worked_on_paper():
    admissions = pd.DataFrame(
        [
            (1, 0, 5, False, np.nan),
            (1, 30, 40, True, np.nan),  # a readmission, and a death without its own time
            (2, 0, 5, False, 400),
            (2, 36, 38, False, 400),
            (3, 0, 5, True, 5),
            (4, 0, 5, False, 380),  # an adjuvant admission completed its regimen on day 20
        ],
        columns=["patient", "admitted", "discharged", "died", "death_time"],
    ).assign(admission=range(6), site="a", completed=[1, 31, 1, 37, 1, 20], treated=1)
    admissions[["admitted", "discharged", "death_time", "completed", "treated"]] *= 24
    first, own = (
        first_admissions(admissions.assign(person=admissions["patient"])),
        settings().prognosis,
    )
    death = follow(first, admissions, "death", own)
    assert death.to_numpy().tolist() == [[1, 39], [0, 399], [1, 4], [1, 360]]
    again = follow(first, admissions, "readmission", own)["value"]
    np.testing.assert_array_equal(again, [1, 0, np.nan, 0])
    with pytest.raises(InputError, match="no such column"):
        follow(first, admissions, "relapse", own)


def test_a_source_without_deaths_gives_no_verdict():
    rows = np.arange(100)
    table = prognosis(rows, rows // 50 + 1, {"died": pd.array([None] * 100, "boolean")})
    assert set(table.query("decides")["verdict"]) == {"too few patients"}
