"""Keeps results from real data that a run would otherwise lose.

They are copied before the run changes anything, so a kill at any point leaves a whole set. The
copy is dropped only when the run is seen to have lost nothing.
"""

import filecmp
import json
import logging
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from equipoise.runtime.digest import digest, file_state
from equipoise.runtime.folders import RESULT_LAYERS, make_ignored
from equipoise.runtime.ledger import Ledger

logger = logging.getLogger(__name__)


@contextmanager
def keeping_earlier_results(ledger: Ledger, output_dir: Path) -> Iterator[None]:
    at_stake = _results(ledger.outdated_files(), output_dir)
    if not at_stake or _are_simulated(at_stake | _results(ledger.current_files(), output_dir)):
        yield
        return
    copy = output_dir / "earlier_results" / _dated_name(at_stake)
    is_ours = not copy.exists()  # or a killed run made it, or the user copied the results back
    if is_ours:
        _copy_results(output_dir, copy)
    logger.info("The earlier results are in %s, unless this run makes them all anew.", copy)
    try:
        yield
    finally:
        made_anew = ledger.current_files() if ledger.had_same_input else set()
        if is_ours and all(
            file.is_file() and filecmp.cmp(file, copy / file.relative_to(output_dir), shallow=False)
            for file in at_stake - made_anew
        ):
            shutil.rmtree(copy.rename(_unfinished(copy)))
        else:
            logger.info("Earlier results from real data were moved to %s", copy)


def _results(files: Iterable[Path], output_dir: Path) -> set[Path]:
    layers = [output_dir / layer for layer in RESULT_LAYERS]
    return {file for file in files if file.is_file() and any(map(file.is_relative_to, layers))}


def _are_simulated(files: Iterable[Path]) -> bool:
    """Each section's index says so, in every release. In doubt, they are real."""
    answers = set()
    for file in (file for file in files if file.suffix == ".json"):
        try:
            answers.add(json.loads(file.read_bytes())["context"]["simulated"])
        except (ValueError, KeyError, TypeError):
            continue  # not an index
    return answers == {True}


def _dated_name(files: set[Path]) -> str:
    """When the results were made. The same results get the same name, and others never do."""
    made = datetime.fromtimestamp(max(file.stat().st_mtime for file in files))
    return f"{made:%Y-%m-%d_%H%M%S}_{digest([file_state(file) for file in sorted(files)])[:6]}"


def _copy_results(output_dir: Path, copy: Path) -> None:
    make_ignored(copy.parent)
    partial = _unfinished(copy)
    shutil.rmtree(partial, ignore_errors=True)
    for layer in RESULT_LAYERS:
        shutil.copytree(output_dir / layer, partial / layer, ignore_dangling_symlinks=True)
    partial.rename(copy)


def _unfinished(copy: Path) -> Path:
    """Where a copy is made and deleted, so that no kill leaves half of one under a date."""
    return copy.with_name(".partial")
