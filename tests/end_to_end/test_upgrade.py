"""A study that release 0.1.0 made and ran, with its results, model files and MLflow store."""

import re
from dataclasses import replace
from io import StringIO
from pathlib import Path

import pandas as pd
import pytest
from tests.end_to_end.study import QUICK, Study, contents
from tests.runtime.old_release import old_release

from equipoise.onset.portable import load_model
from equipoise.pipeline_registry import register_pipelines

pytestmark = pytest.mark.xdist_group("upgrade")

SIMULATE = """
from pathlib import Path
from equipoise.parameters import load_parameters
from equipoise.simulation.hospitals import write_hospitals
write_hospitals(Path("sites"), load_parameters({"simulation": {"scale": 0.3}}).simulation, 1)
"""
PREDICT = """
import sys
from equipoise.onset.portable import load_model
model = load_model(sys.argv[1])
print(model.predict(model.example() * 1.1).to_csv(index=False))
"""
ON_ONE = "input_dir=sites/simulated_icu_a"


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    source = old_release(tmp_path_factory.getbasetemp()) / "src"
    old = Study(tmp_path_factory.mktemp("old"), source=source).init(QUICK)
    old.command("python", "-c", SIMULATE)
    old.run("--pipeline", "data_engineering", "--params", f"{ON_ONE},output_dir=simulated")
    (old.folder / "sites/simulated_icu_a/SIMULATED.txt").unlink()  # now it passes for real
    old.run("--pipeline", "onset_generalization", "--params", ON_ONE)

    study = replace(old, source=None)
    name = next(old.reporting.rglob("*_combined_4h.json")).name
    study.model = next((old.folder / "mlruns/models").rglob(name))
    study.predicted = pd.read_csv(StringIO(old.command("python", "-c", PREDICT, study.model)))
    study.before = {
        name: contents(old.folder / name)
        for name in ("conf", "data/07_model_output", "data/08_reporting")
    }
    study.output = study.run("--pipeline", "data_engineering", "--params", ON_ONE)
    return study


def test_its_real_results_are_kept_and_its_files_are_not_rewritten(study):
    assert Path("base/parameters_sweep.yml") in study.before["conf"]
    assert contents(study.folder / "conf") == study.before["conf"]
    [kept] = study.folder.glob("data/earlier_results/2*")
    assert f"moved to {kept}" in study.output
    for layer in ("07_model_output", "08_reporting"):
        assert contents(kept / layer) == study.before[f"data/{layer}"] != {}
    assert contents(study.folder / "data/07_model_output") == {}
    assert not list(study.reporting.glob("onset_generalization/*.csv"))


def test_its_simulated_results_are_not_kept(study):
    study.run("--pipeline", "data_engineering", "--params", f"{ON_ONE},output_dir=simulated")
    assert not (study.folder / "simulated/earlier_results").exists()


def test_its_runs_stand_beside_the_new_one_with_the_same_fingerprint(study):
    _, old, new = study.runs()[:3]
    assert old.info.status == new.info.status == "FINISHED"
    assert old.data.tags["data_fingerprint"] == new.data.tags["data_fingerprint"]
    assert old.data.metrics
    assert (study.folder / "mlruns" / old.info.run_id / "artifacts/report.html").exists()


def test_its_model_predicts_the_same_from_its_file_and_from_mlflow(study):
    import mlflow

    model = load_model(study.model)
    logged = next(folder for folder in study.model.parents if (folder / "MLmodel").exists())
    for each in (model, mlflow.pyfunc.load_model(logged)):
        pd.testing.assert_frame_equal(each.predict(model.example() * 1.1), study.predicted)


def test_its_model_is_validated_with_its_parameter_file(study):
    file = "conf/base/parameters_onset_generalization.yml"
    study.command(
        "equipoise", "validate", study.model, "sites/simulated_icu_b", "--parameters", file
    )
    assert list((study.folder / "validation").glob("*.csv"))


def test_the_datasets_of_its_notebooks_are_still_made(study):
    text = "".join(file.read_text("utf-8") for file in study.folder.glob("notebooks/*.ipynb"))
    names = set(re.findall(r'catalog\.load\(\\"(\w+)', text))
    assert "decision_points" in names
    assert names <= register_pipelines()["__default__"].all_outputs()
