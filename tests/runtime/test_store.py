"""What MLflow's store is told."""

import os

import mlflow
import pytest
from click.testing import CliRunner

from equipoise.commands import main
from equipoise.runtime import store, tracking


@pytest.fixture
def experiment(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "environ", {k: v for k, v in os.environ.items() if "MLFLOW_T" not in k})
    yield store.open_experiment(f"sqlite:///{tmp_path}/mlflow.db", "equipoise")
    mlflow.set_tracking_uri(None)


def test_the_ui_marks_killed_runs_of_both_releases_and_no_others(experiment, tmp_path, monkeypatch):
    client = mlflow.MlflowClient()
    (tmp_path / "mlruns/.freed.lock").touch()
    runs = [
        client.create_run(experiment, tags=tags).info.run_id
        for tags in ({"code_version": "1", "lock": ".freed.lock"}, {"code_version": "0.1.0"}, {})
    ]
    monkeypatch.setattr(os, "execv", lambda *server: None)
    assert CliRunner().invoke(main, ["ui"]).exit_code == 0
    assert [client.get_run(run).info.status for run in runs] == ["KILLED", "KILLED", "RUNNING"]


@pytest.mark.usefixtures("experiment")
def test_a_logged_model_names_no_path(tmp_path):
    (tmp_path / "model.json").write_text("{}")
    with mlflow.start_run():
        tracking._log_model(tmp_path / "model.json")
    [model] = mlflow.search_logged_models(output_format="list")
    assert model.tags["mlflow.source.name"] == "kedro run"
