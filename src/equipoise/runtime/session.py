"""One `kedro run`: check, lock, run what is not current, then report and track."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

import click
from filelock import FileLock, Timeout
from kedro.framework.project import pipelines
from kedro.framework.session import KedroSession
from kedro.io import DataCatalog

from equipoise.errors import InputError
from equipoise.parameters import merge
from equipoise.runtime.configuration import StudyContext
from equipoise.runtime.datasets import HospitalRecordsDataset
from equipoise.runtime.ledger import Ledger
from equipoise.runtime.runner import ReusingRunner

logger = logging.getLogger(__name__)


class StudySession(KedroSession):
    @classmethod
    def create(cls, *args: Any, **options: Any) -> KedroSession:
        # Kedro lets `--params` replace all of a `--config` file's parameters.
        command = click.get_current_context(silent=True)
        from_file = (command.default_map or {}).get("params") if command else None
        if isinstance(from_file, dict):
            options["runtime_params"] = merge(from_file, options.get("runtime_params") or {})
        return super().create(*args, **options)

    def run(self, *args: Any, **options: Any) -> dict[str, Any]:
        try:
            return self._run_study(*args, **options)
        except InputError as error:
            if click.get_current_context(silent=True):
                raise click.ClickException(str(error)) from None
            raise

    def _run_study(self, pipeline_name: str | None = None, **options: Any) -> dict[str, Any]:
        names = [pipeline_name] if pipeline_name else sorted(options.get("pipeline_names") or [])
        for name in set(names) - set(pipelines):
            known = ", ".join(name for name in pipelines if not name.startswith("_"))
            raise InputError(f"There is no pipeline {name!r}. There are: {known}.")
        context = cast(StudyContext, self.load_context())
        parameters, catalog = context.parameters, cast(DataCatalog, context.catalog)
        output_dir = context.project_path / Path(parameters.output_dir).expanduser()
        records = cast(HospitalRecordsDataset, catalog.get("hospital_records"))
        if output_dir.resolve().is_relative_to(records.folder.resolve()):
            raise InputError(f"output_dir must not lie inside input_dir: {output_dir}")
        if not records.own_sites:
            logger.info("No site in %s: using the simulated hospitals.", parameters.input_dir)

        with _exclusive(output_dir):
            ledger = Ledger(pipelines["__default__"], catalog, output_dir)
            runner = ReusingRunner(ledger)
            options |= {"pipeline_names": names, "runner": runner, "only_missing_outputs": False}
            try:
                return super().run(**options)
            finally:
                if runner.ran:
                    ledger.remove_outdated()
                    records.remove_outdated()


@contextmanager
def _exclusive(output_dir: Path) -> Iterator[None]:
    lock = FileLock(output_dir / ".equipoise.lock", blocking=False)
    try:
        output_dir.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise InputError(f"Another run is using {output_dir}. Wait, or set output_dir.") from None
    except OSError as error:
        raise InputError(f"output_dir cannot be written: {output_dir} ({error.strerror})") from None
    try:
        yield
    finally:
        lock.release()
