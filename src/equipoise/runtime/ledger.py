"""Which steps' results are still current.

A finished step leaves a stamp. The stamp's key covers the code, the step's parameters, the raw
files' fingerprint and the stamps of the steps that fed it. A result is current while that key
and its files are unchanged, so a half-written or edited file is never trusted.
"""

import time
import uuid
from pathlib import Path
from typing import Any, cast

from kedro.io import AbstractDataset, DataCatalog
from kedro.pipeline import Pipeline
from kedro.pipeline.node import Node
from pydantic import BaseModel

from equipoise.report.storage import write_atomically
from equipoise.runtime.datasets import HospitalRecordsDataset, dataset_files
from equipoise.runtime.digest import code_digest, digest, file_state


class Stamp(BaseModel):
    key: str
    token: str
    """New whenever the step runs, so that the steps after it run again too."""
    seconds: float
    declined: str | None
    """Why the data could not support the step."""
    files: dict[str, tuple[int, int] | None]
    """Relative to `output_dir`."""


class Ledger:
    def __init__(self, pipeline: Pipeline, catalog: DataCatalog, output_dir: Path) -> None:
        self.pipeline = pipeline
        self._catalog = catalog
        self._output_dir = output_dir
        self._folder = output_dir / "02_intermediate" / "steps"
        self._parents = pipeline.node_dependencies
        self._current: dict[Node, Stamp] = {}
        for node in pipeline.nodes:
            stamp = _read_stamp(self._stamp_file(node))
            if stamp and self.is_ready(node) and self._holds(node, stamp):
                self._current[node] = stamp

    def current(self, node: Node) -> Stamp | None:
        return self._current.get(node)

    def is_done(self, node: Node) -> bool:
        return node in self._current and self._current[node].declined is None

    def is_ready(self, node: Node) -> bool:
        return all(self.is_done(parent) for parent in self._parents[node])

    def is_pending(self, node: Node) -> bool:
        """Neither current, nor cut off by a step that the data could not support."""
        if node in self._current:
            return False
        return all(
            self.is_done(parent) or self.is_pending(parent) for parent in self._parents[node]
        )

    def record(self, node: Node, started: float, declined: str | None = None) -> None:
        files = [] if declined else self._files(node)
        stamp = Stamp(
            key=self._key(node),
            token=uuid.uuid4().hex,
            seconds=time.perf_counter() - started,
            declined=declined,
            files={self._relative(file): file_state(file) for file in files},
        )
        earlier = _read_stamp(self._stamp_file(node))
        self._remove(set(earlier.files if earlier else ()) - set(stamp.files))
        write_atomically(self._stamp_file(node), stamp.model_dump_json())
        self._current[node] = stamp

    def remove_outputs(self, node: Node) -> None:
        for file in self._files(node):
            file.unlink(missing_ok=True)

    def remove_outdated(self) -> None:
        """Delete what steps wrote earlier, from any pipeline or release, that no longer holds."""
        kept_stamps = {self._stamp_file(node) for node in self._current}
        kept_files = {name for stamp in self._current.values() for name in stamp.files}
        for node in self.pipeline.nodes:
            if node not in self._current and self._stamp_file(node).exists():
                self.remove_outputs(node)
        for file in set(self._folder.glob("*.stamp")) - kept_stamps:
            stamp = _read_stamp(file)
            self._remove(set(stamp.files if stamp else ()) - kept_files)
            file.unlink()

    def _holds(self, node: Node, stamp: Stamp) -> bool:
        is_stored = all(dataset_files(self._dataset(name)) for name in node.outputs)
        return (
            is_stored
            and stamp.key == self._key(node)
            and all(file_state(self._output_dir / name) == was for name, was in stamp.files.items())
        )

    def _key(self, node: Node) -> str:
        free_inputs = [name for name in node.inputs if name in self.pipeline.inputs()]
        return digest(
            code_digest(),
            {name: self._fingerprint(name) for name in free_inputs},
            sorted(self._current[parent].token for parent in self._parents[node]),
            [self._dataset(name)._describe().get("save_args") for name in node.outputs],
        )

    def _fingerprint(self, name: str) -> object:
        dataset = self._catalog.get(name)
        if isinstance(dataset, HospitalRecordsDataset):
            return dataset.fingerprint
        return self._catalog.load(name)

    def _files(self, node: Node) -> list[Path]:
        datasets = (self._dataset(name) for name in node.outputs)
        return [file for dataset in datasets for file in dataset_files(dataset)]

    def _dataset(self, name: str) -> AbstractDataset[Any, Any]:
        return cast(AbstractDataset[Any, Any], self._catalog.get(name, True))

    def _relative(self, file: Path) -> str:
        inside = file.is_relative_to(self._output_dir)
        return (file.relative_to(self._output_dir) if inside else file).as_posix()

    def _remove(self, names: set[str]) -> None:
        for name in names:
            (self._output_dir / name).unlink(missing_ok=True)

    def _stamp_file(self, node: Node) -> Path:
        return self._folder / f"{node.name}.stamp"


def _read_stamp(file: Path) -> Stamp | None:
    try:
        return Stamp.model_validate_json(file.read_bytes())
    except (FileNotFoundError, ValueError):
        return None
