"""Runs the steps that are not current, one after another."""

import errno
import logging
import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import groupby
from typing import Any

from kedro.io import CatalogProtocol, DatasetError
from kedro.pipeline import Pipeline
from kedro.pipeline.node import Node
from kedro.runner import SequentialRunner, Task
from pluggy import PluginManager

from equipoise.errors import InputError, TooFewDataError
from equipoise.pipelines.wiring import pipeline_of
from equipoise.report.studies import CHAPTERS
from equipoise.runtime.ledger import Ledger

logger = logging.getLogger("equipoise.steps")
logging.getLogger(__name__).setLevel(logging.WARNING)  # where Kedro's runner makes its remarks


class ReusingRunner(SequentialRunner):
    def __init__(self, ledger: Ledger, publish: Callable[[], None]) -> None:
        """`publish` is called after the first step, and after each pipeline from then on."""
        super().__init__()
        self._ledger = ledger
        self._publish = publish
        self.requested: list[Node] = []
        self.ran: list[Node] = []

    def tally(self, seconds: float) -> str:
        reused = sum(self._ledger.is_done(node) for node in set(self.requested) - set(self.ran))
        return f"Ran {len(self.ran)} steps and reused {reused}, in {seconds:.0f} s."

    def _run(
        self,
        pipeline: Pipeline,
        catalog: "CatalogProtocol[Any, Any]",
        hook_manager: PluginManager | None = None,
        run_id: str | None = None,
    ) -> None:
        # With its ancestors, so that `--nodes` and the like never read an outdated input.
        needed = self._ledger.pipeline.to_nodes(*(node.name for node in pipeline.nodes))
        self.requested = _study_by_study(needed)
        for _, nodes in groupby(self.requested, pipeline_of):
            for node in nodes:
                if self._ledger.is_ready(node) and not self._ledger.current(node):
                    self._execute(Task(node, catalog, False, hook_manager, run_id))
                    self.ran.append(node)
                    if len(self.ran) == 1:
                        self._publish()
            if self.ran:
                self._publish()

    def _execute(self, task: Task) -> None:
        step = re.sub(r"[_.]", " ", task.node.name.partition(".")[2].replace(".", ": "))
        place = self.requested.index(task.node) + 1
        logger.info("[%d/%d] %s: %s", place, len(self.requested), pipeline_of(task.node), step)
        started = time.perf_counter()
        try:
            task.execute()
        except TooFewDataError as reason:
            self._ledger.remove_outputs(task.node)
            self._ledger.record(task.node, started, declined=str(reason))
        except DatasetError as error:
            # Kedro wraps whatever goes wrong while it loads or saves.
            if isinstance(error.__cause__, InputError):
                raise error.__cause__ from None
            self._ledger.remove_outputs(task.node)
            raise
        else:
            self._ledger.record(task.node, started)


@contextmanager
def disk_full_as_message() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        # Python, Arrow and DuckDB raise different types, but all quote the system's words.
        if os.strerror(errno.ENOSPC) in str(error):
            raise InputError(
                "The disk is full. Make room; the next run goes on from here."
            ) from None
        raise


def _study_by_study(pipeline: Pipeline) -> list[Node]:
    """In the report's order, each step after those that feed it."""
    rank = {name: place for place, name in enumerate(n for c in CHAPTERS for n in c.pipelines)}
    return sorted(pipeline.nodes, key=lambda node: rank.get(pipeline_of(node), len(rank)))
