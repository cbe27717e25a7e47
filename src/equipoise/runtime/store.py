"""Opens MLflow's store and its runs so that a kill at any point can be recovered from."""

import logging
import os
import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import mlflow
from filelock import FileLock, Timeout
from mlflow.exceptions import MlflowException

from equipoise.errors import InputError
from equipoise.parameters import TrackingSettings
from equipoise.runtime.folders import make_ignored
from equipoise.runtime.stopping import was_stopped

_SQLITE = "sqlite:///"
_FILLED_WHILE_MADE = ("alembic_version", "workspaces")


def tracking_uri(settings: TrackingSettings, project: Path) -> str:
    """A relative SQLite path is tied to the project, or each working folder would get a store."""
    uri = settings.uri or os.environ.get("MLFLOW_TRACKING_URI") or f"{_SQLITE}mlflow.db"
    if uri.startswith(_SQLITE):
        return f"{_SQLITE}{(project / uri.removeprefix(_SQLITE)).as_posix()}"
    return uri


def open_experiment(uri: str, experiment: str) -> str:
    """Makes the store and the experiment if need be. Returns the experiment's id."""
    logging.getLogger("mlflow").setLevel(logging.ERROR)
    logging.getLogger("alembic").setLevel(logging.ERROR)
    os.environ["MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT"] = "true"
    try:
        mlflow.set_tracking_uri(uri)
        if artifacts := _local_artifacts(uri):
            with FileLock(make_ignored(artifacts) / ".store.lock"):
                _empty_if_half_made(Path(uri.removeprefix(_SQLITE)))
                if mlflow.get_experiment_by_name(experiment) is None:
                    mlflow.create_experiment(experiment, artifacts.as_uri())
        return str(mlflow.set_experiment(experiment).experiment_id)
    except (MlflowException, sqlite3.Error, OSError) as error:
        # MLflow's own words can quote the URI with its password.
        cause = error.error_code if isinstance(error, MlflowException) else error
        raise InputError(
            f"MLflow cannot open the experiment {experiment!r} ({cause}). "
            "Check tracking.uri and tracking.experiment."
        ) from None


@contextmanager
def open_run(uri: str, name: str, tags: dict[str, str], scratch: Path) -> Iterator[str]:
    """A run holds a lock while it lives, so a later one can tell that it was killed."""
    mark_killed_runs(uri, scratch)
    file = (_local_artifacts(uri) or scratch) / f".{uuid.uuid4().hex}.lock"
    with FileLock(file):
        nested = mlflow.active_run() is not None
        run = mlflow.start_run(run_name=name, tags=tags | {"lock": file.name}, nested=nested)
        status = "FINISHED"
        try:
            yield run.info.run_id
        except BaseException as error:
            status = "KILLED" if was_stopped(error) else "FAILED"
            raise
        finally:
            mlflow.end_run(status)
            file.unlink(missing_ok=True)


def _local_artifacts(uri: str) -> Path | None:
    return Path(uri.removeprefix(_SQLITE)).with_name("mlruns") if uri.startswith(_SQLITE) else None


def _empty_if_half_made(store: Path) -> None:
    """MLflow cannot finish a store whose making was cut short. Such a store holds no row yet."""
    if not store.exists():
        return
    with closing(sqlite3.connect(store, timeout=60)) as database:
        tables = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        for (name,) in tables:
            rows = database.execute(f'SELECT 1 FROM "{name}" LIMIT 1').fetchall()
            if rows and not name.endswith(_FILLED_WHILE_MADE):
                return
    store.write_bytes(b"")


def mark_killed_runs(uri: str, scratch: Path) -> None:
    """Runs whose lock lies elsewhere are left alone: they may be alive on another machine."""
    local, client = _local_artifacts(uri), mlflow.MlflowClient()
    files = {file.name: file for file in (local or scratch).glob(".*.lock")}
    for run in mlflow.search_runs(filter_string="status = 'RUNNING'", output_format="list"):
        if local and "code_version" in run.data.tags and "lock" not in run.data.tags:
            client.set_terminated(run.info.run_id, "KILLED")  # release 0.1.0 held no lock
        elif file := files.get(run.data.tags.get("lock", "")):
            with suppress(Timeout, PermissionError), FileLock(file, blocking=False):
                if client.get_run(run.info.run_id).info.status == "RUNNING":  # or it just ended
                    client.set_terminated(run.info.run_id, "KILLED")
                file.unlink(missing_ok=True)
