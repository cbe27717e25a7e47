import pytest
from benchmarks.in_memory import canonical_inputs
from sklearn.metrics import roc_auc_score
from tests.onset.study import cohort_of, design_of, settings

from equipoise.disclosure.rule import SmallCounts
from equipoise.onset.fitting import fit_models
from equipoise.onset.terms import Features, build_features
from equipoise.onset.units import suspect_units
from equipoise.parameters import load_parameters
from equipoise.sources.harmonise import harmonise
from equipoise.sources.sites import find_sites


def read(folder):
    chosen = load_parameters().data_engineering
    return canonical_inputs(harmonise(find_sites(folder, chosen), chosen))


def test_mimic_iv_has_11_cases(real_data):
    assert cohort_of(read(real_data / "native/mimic-iv"), settings())[0]["case"].sum() == 11


@pytest.fixture(scope="module")
def challenge(real_data):
    return read(real_data / "plain/challenge-2019")


def test_hospital_bs_calcium_is_noticed(challenge):
    found = suspect_units(challenge["concept_profile"])
    assert found[["site", "concept"]].to_numpy().tolist() == [["hospital_b", "calcium"]]


def test_sepsis_models_transfer_far_better_with_the_papers_controls(challenge):
    overrides = {"onset_generalization": {"horizons": [4]}}
    chosen = load_parameters(overrides, "sepsis_onset").onset_generalization
    design = design_of(challenge, chosen)
    assert design.stays.groupby("site")["case"].sum().tolist() == [1410, 815]
    features, samples = (
        build_features(design, challenge["measurements"], chosen.features),
        design.samples(),
    )
    for controls, (low, high) in {"published": (0.72, 0.8), "matched": (0.53, 0.65)}.items():
        both = [samples[site, controls, 4] for site in ("hospital_a", "hospital_b")]
        for train, test in (both, both[::-1]):
            part = Features(features.terms, features.x[train])
            model = fit_models(
                design.rows.iloc[train],
                part,
                "combined",
                chosen.fitting,
                SmallCounts(5),
                nested=False,
            )[0]
            assert (
                low
                <= roc_auc_score(design.rows["case"].iloc[test], model.scores(features.x[test]))
                <= high
            )
