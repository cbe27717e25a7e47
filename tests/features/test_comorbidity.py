import pandas as pd
import pytest

from equipoise.features.comorbidity import CHARLSON, ELIXHAUSER, comorbidities, earlier_diagnoses

# Worked from Quan's lists, with Charlson's and van Walraven's weights.
CASES = {
    "nothing coded": ([], 0, 0),
    "infarct 1, heart failure 1 and 7": ([("41071", 9), ("4280", 9)], 2, 7),
    "the same in ICD-10": ([("I214", 10), ("I509", 10)], 2, 7),
    "one condition in both versions counts once": ([("4280", 9), ("I509", 10)], 1, 7),
    "complicated diabetes overrides plain": ([("E119", 10), ("E1122", 10)], 2, 0),
    "severe liver disease overrides mild": ([("5715", 9), ("5722", 9)], 3, 11),
    "metastases override the tumour": ([("C509", 10), ("C787", 10)], 6, 12),
    "DLBCL is a malignancy and a lymphoma": ([("C8330", 10)], 2, 9),
    "one code in two groups: heart 1 and 7, kidney 2 and 5": ([("40493", 9)], 3, 12),
    "V42.0 is a kidney transplant in ICD-9": ([("V420", 9)], 2, 5),
    "and a car crash in ICD-10": ([("V420", 10)], 0, 0),
    "obesity -4, depression -3, HIV 6 and 0": ([("E669", 10), ("F329", 10), ("B20", 10)], 6, -7),
}


@pytest.fixture(scope="module")
def scores():
    rows = [(case, *code) for case, (codes, *_) in enumerate(CASES.values()) for code in codes]
    codes = pd.DataFrame(rows, columns=["admission", "code", "icd_version"])
    return comorbidities(codes, pd.RangeIndex(len(CASES))).set_axis(list(CASES))


@pytest.mark.parametrize("case", CASES)
def test_worked_cases(scores, case):
    assert scores.loc[case, [CHARLSON, ELIXHAUSER]].tolist() == list(CASES[case][1:])


def test_flags_are_elixhausers_31(scores):
    flags = scores.drop(columns=[CHARLSON, ELIXHAUSER]).loc["the same in ICD-10"]
    assert len(flags) == 31
    assert flags[flags].index.tolist() == ["Congestive heart failure"]


def test_only_admissions_that_had_ended_count():
    admissions = pd.DataFrame(
        [(0, 1, 0, 10), (1, 1, 10, 500), (2, 1, 100, 100), (3, 1, 900, 950), (4, 2, 0, 5)],
        columns=["admission", "patient", "admitted", "discharged"],
    )
    codes = pd.DataFrame({"admission": range(5), "code": list("abcde"), "icd_version": 10})
    found = earlier_diagnoses(codes, admissions, admissions)
    assert found.groupby("admission")["code"].agg(set).to_dict() == {
        1: {"a"},
        2: {"a"},
        3: {"a", "b", "c"},
    }
