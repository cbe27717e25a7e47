"""Logs a run to MLflow from the saved sections, so reused steps count and no patient row can."""

import logging
import os
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import mlflow
from mlflow.entities import Metric, Param
from mlflow.exceptions import MlflowException
from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository

from equipoise.errors import InputError
from equipoise.parameters import TrackingSettings, flatten
from equipoise.report.outcome import PipelineOutcome, Provenance
from equipoise.runtime.digest import digest

_SQLITE = "sqlite:///"
_LONGEST_KEY, _LONGEST_VALUE = 250, 6000  # MLflow's limits


def tracking_uri(settings: TrackingSettings, project: Path) -> str:
    """A relative SQLite path is tied to the project, or each working folder would get a store."""
    uri = settings.uri or os.environ.get("MLFLOW_TRACKING_URI") or f"{_SQLITE}mlflow.db"
    if uri.startswith(_SQLITE):
        return f"{_SQLITE}{(project / uri.removeprefix(_SQLITE)).as_posix()}"
    return uri


def run_name(pipeline: str, run: Provenance, overrides: Mapping[str, Any]) -> str:
    """What was run on which sites, and what was overridden: `all on a, b (seed=3)`."""
    more = f" and {len(run.sites) - 3} more" if len(run.sites) > 3 else ""
    sites = "simulated hospitals" if run.simulated else ", ".join(run.sites[:3]) + more
    changes = [run.environment] if run.environment != "base" else []
    changes += [
        f"{name.rpartition('.')[2]}={run.parameters[name]}"
        for name, _ in flatten(overrides)
        if name in run.parameters
    ]
    return (f"{pipeline} on {sites}" + (f" ({', '.join(changes)})" if changes else ""))[:200]


@contextmanager
def tracked_run(
    settings: TrackingSettings, project: Path, name: str, pipeline: str, run: Provenance
) -> Iterator[str]:
    """Opens a run that ends as failed if the block raises. Yields the run's id."""
    logging.getLogger("mlflow").setLevel(logging.ERROR)
    logging.getLogger("alembic").setLevel(logging.ERROR)
    os.environ["MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT"] = "true"
    uri = tracking_uri(settings, project)
    try:
        mlflow.set_tracking_uri(uri)
        if mlflow.get_experiment_by_name(settings.experiment) is None:
            is_local = uri.startswith(_SQLITE)
            artifacts = Path(uri.removeprefix(_SQLITE)).with_name("mlruns") if is_local else None
            mlflow.create_experiment(settings.experiment, artifacts.as_uri() if artifacts else None)
        mlflow.set_experiment(settings.experiment)
    except MlflowException as error:
        raise InputError(
            f"MLflow cannot open the experiment {settings.experiment!r} ({error.error_code}). "
            "Check tracking.uri and tracking.experiment."
        ) from None
    tags = {
        "pipeline": pipeline,
        "sites": ", ".join(run.sites)[:_LONGEST_VALUE],
        "environment": run.environment,
        "data": "simulated" if run.simulated else "real",
        "data_fingerprint": run.data_fingerprint,
        "code_version": run.code_version,
        "mlflow.source.name": "kedro run",
    }
    with mlflow.start_run(
        run_name=name, tags=tags, nested=mlflow.active_run() is not None
    ) as active:
        values = {safe_key(key): value[:_LONGEST_VALUE] for key, value in run.parameters.items()}
        params = [Param(key, value) for key, value in values.items()]
        mlflow.MlflowClient().log_batch(active.info.run_id, params=params)
        yield active.info.run_id


def log_results(run_id: str, outcomes: Mapping[str, PipelineOutcome], report: Path) -> None:
    client, now = mlflow.MlflowClient(), int(time.time() * 1000)
    artifacts = get_artifact_repository(client.get_run(run_id).info.artifact_uri)
    artifacts.log_artifact(str(report))
    metrics = []
    for outcome in outcomes.values():
        if outcome.declined:
            client.set_tag(run_id, f"declined.{outcome.name}", " ".join(outcome.declined))
        for index, section in outcome.sections.items():
            curves = {name: {0: value} for name, value in section.metrics.items()} | section.curves
            metrics += [
                Metric(safe_key(name), value, now, step)
                for name, curve in curves.items()
                for step, value in curve.items()
            ]
            for name in map(Path, section.files):
                artifacts.log_artifact(
                    str(index.parent / name), (outcome.name / name.parent).as_posix()
                )
                if name.parent.name == "models":
                    _log_model(index.parent / name)
    client.log_batch(run_id, metrics=metrics)


def safe_key(text: str) -> str:
    """A name that MLflow accepts. Texts that differ keep different names."""
    parts = [re.sub(r"[^\w .-]|^\.+$|^$", "_", part, flags=re.ASCII) for part in text.split("/")]
    key = "/".join(parts).lstrip(".")
    return key if key == text and len(key) <= _LONGEST_KEY else f"{key[:230]}-{digest(text)[:6]}"


def _log_model(file: Path) -> None:
    """Each distinct model once, however many runs reuse it."""
    stem = re.sub(r"[^\w-]", "_", file.stem, flags=re.ASCII)[:200]
    name = f"{stem}-{digest(file.read_text(encoding='utf-8'))[:8]}"
    if not mlflow.search_logged_models(filter_string=f"name = '{name}'", output_format="list"):
        mlflow.pyfunc.log_model(
            name=name,
            loader_module="equipoise.runtime.model_loader",
            data_path=str(file),
            # Equipoise is not on PyPI, so MLflow must not install a package of that name.
            pip_requirements=[f"mlflow=={mlflow.__version__}"],
        )
