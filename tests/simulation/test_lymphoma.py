import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from tests.simulation.records import simulation_settings

from equipoise.errors import InputError
from equipoise.simulation.lymphoma import simulate_lymphoma
from equipoise.simulation.oncology import COMORBIDITIES, LABS, REGIMENS


def cohort_of(seed=5, **changes):
    return simulate_lymphoma(simulation_settings(lymphoma=changes).lymphoma, seed)


def odds_ratio(cohort, variable, regimen):
    values = cohort.variables[variable].dropna().astype(float)
    if variable in LABS:
        values = np.log(values)
    if variable not in COMORBIDITIES:
        values = values / values.std()
    chosen = cohort.regimens["regimen"][values.index] == regimen
    return np.exp(LogisticRegression(C=1e6).fit(values.to_frame(), chosen).coef_.item())


@pytest.fixture(scope="module")
def cohort():
    return cohort_of()


@pytest.fixture(scope="module")
def large():
    return cohort_of(patients=8000, admissions_per_patient=1)


def test_the_default_has_the_papers_size(cohort):
    assert cohort.regimens["patient_id"].nunique() == 221
    assert len(cohort.regimens) == 605
    assert cohort.regimens["regimen"].value_counts().between(11, 20).any()
    assert set(cohort.tables.diagnoses["icd_version"]) == {9, 10}


def test_drugs_are_the_planted_regimen_but_for_the_stated_blurs(cohort):
    given = cohort.tables.treatments.groupby("stay_id")["treatment"].agg(lambda x: frozenset(x))
    for row in cohort.regimens.itertuples():
        planned = {drug.name for drug in REGIMENS[row.regimen].drugs}
        assert len(planned - given[row.stay_id]) == row.drug_missing
        assert bool(given[row.stay_id] - planned) == row.rare_drug
    assert 0.06 < cohort.regimens["drug_missing"].mean() < 0.14

    others = given.drop(cohort.regimens["stay_id"])
    assert set(others) == {frozenset(["methotrexate"])}
    next_stay = cohort.tables.stays.set_index("stay_id", drop=False)["stay_id"].shift(-1)
    followed = cohort.regimens.loc[cohort.regimens["methotrexate_follows"], "stay_id"]
    assert set(next_stay[followed]) == set(others.index)


def test_the_variables_are_the_labs_known_before_the_first_dose(cohort):
    results = cohort.tables.measurements
    first_dose = cohort.tables.treatments.groupby("stay_id")["start"].min()
    before = results["available"] < results["stay_id"].map(first_dose)
    table = results[before].pivot(index="stay_id", columns="concept", values="value")
    table = table.loc[cohort.regimens["stay_id"]]
    np.testing.assert_array_equal(table, cohort.variables[table.columns])
    assert not before.all()


def test_comorbidities_are_coded_before_the_first_cycle(cohort):
    first = cohort.tables.stays.drop_duplicates("patient_id")
    assert not first["stay_id"].isin(cohort.tables.treatments["stay_id"]).any()
    codes = cohort.tables.diagnoses.merge(first, on="stay_id")
    failing = codes.loc[codes["code"].isin(["4280", "I509"]), "patient_id"]
    assert (cohort.regimens["patient_id"].isin(failing) == cohort.variables["heart_failure"]).all()


def test_planted_odds_ratios_are_recovered(large):
    assert len(large.factors) == 3
    for factor in large.factors:
        found = odds_ratio(large, factor.variable, factor.regimen)
        assert found == pytest.approx(factor.odds_ratio, rel=0.2)
    assert (large.regimens["regimen"] == "R-ICE").mean() == pytest.approx(0.15, abs=0.015)


def test_without_factors_no_variable_tells_the_regimen():
    null = cohort_of(patients=3000, factors=[])
    patients = null.regimens["patient_id"]
    chosen = pd.get_dummies(null.regimens["regimen"]).groupby(patients).mean()
    variables = null.variables.astype(float).groupby(patients).mean()
    scores = np.array([variables.corrwith(chosen[name]) for name in chosen]) * np.sqrt(3000)
    assert np.abs(scores).max() < 4.2


def test_deaths_depend_on_the_first_regimen(large):
    died = large.tables.stays.groupby("patient_id")["died"].any()
    rates = large.regimens["patient_id"].map(died).groupby(large.regimens["first_regimen"]).mean()
    for name in ("R-CHOP", "R-EPOCH", "R-ICE"):
        assert rates[name] == pytest.approx(REGIMENS[name].mortality, abs=0.04)


def test_a_factor_must_name_what_is_simulated():
    with pytest.raises(InputError, match="'shoe_size' is not one of age"):
        cohort_of(factors=[{"variable": "shoe_size", "regimen": "R-ICE", "odds_ratio": 2}])
