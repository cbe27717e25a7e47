"""Runs the steps that are not current, one after another."""

import errno
import logging
import time
from typing import Any

from kedro.io import CatalogProtocol, DatasetError
from kedro.pipeline import Pipeline
from kedro.pipeline.node import Node
from kedro.runner import SequentialRunner
from kedro.runner.task import Task
from pluggy import PluginManager

from equipoise.errors import InputError, TooFewDataError
from equipoise.runtime.ledger import Ledger

logger = logging.getLogger(__name__)


class ReusingRunner(SequentialRunner):
    def __init__(self, ledger: Ledger) -> None:
        super().__init__()
        self._ledger = ledger
        self.requested: list[Node] = []
        self.ran: list[Node] = []

    def _run(
        self,
        pipeline: Pipeline,
        catalog: "CatalogProtocol[Any, Any]",
        hook_manager: PluginManager | None = None,
        run_id: str | None = None,
    ) -> None:
        # With its ancestors, so that `--nodes` and the like never read an outdated input.
        self.requested = in_reading_order(
            self._ledger.pipeline.to_nodes(*(node.name for node in pipeline.nodes))
        )
        for place, node in enumerate(self.requested, 1):
            if self._ledger.is_ready(node) and not self._ledger.current(node):
                logger.info("[%d/%d] %s", place, len(self.requested), step_title(node))
                self._execute(Task(node, catalog, False, hook_manager, run_id))
                self.ran.append(node)

    def _execute(self, task: Task) -> None:
        started = time.perf_counter()
        try:
            task.execute()
        except TooFewDataError as reason:
            self._ledger.remove_outputs(task.node)
            self._ledger.record(task.node, started, declined=str(reason))
        except DatasetError as error:
            # Kedro wraps whatever goes wrong while it loads or saves.
            cause = error.__cause__
            if isinstance(cause, InputError):
                raise cause from None
            self._ledger.remove_outputs(task.node)
            if isinstance(cause, OSError) and cause.errno == errno.ENOSPC:
                raise InputError("The disk is full. Make room and run again.") from None
            raise
        else:
            self._ledger.record(task.node, started)


def in_reading_order(pipeline: Pipeline) -> list[Node]:
    """Study by study, each after what feeds it."""
    namespaces = list(dict.fromkeys(node.namespace for node in pipeline.nodes))
    ordered: dict[Node, None] = {}
    for namespace in namespaces:
        own = [node.name for node in pipeline.nodes if node.namespace == namespace]
        ordered |= dict.fromkeys(pipeline.to_nodes(*own).nodes)
    return list(ordered)


def step_title(node: Node) -> str:
    return f"{node.namespace}: {node.name.rpartition('.')[2].replace('_', ' ')}"
