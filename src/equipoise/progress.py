"""Progress bars, and loops that use every core once."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import RLock
from typing import TypeVar

from joblib import cpu_count
from threadpoolctl import threadpool_limits
from tqdm import tqdm

Item = TypeVar("Item")
Result = TypeVar("Result")

IMPORTING = RLock()
"""Hold this to import a library in a thread: two at once can each see the other's half-made."""


def progress_bar(description: str, total: int | None, **options: object) -> tqdm:
    """Shown after a few seconds in a terminal, and once a minute in a log file."""
    delay, interval = (3, 1) if sys.stderr.isatty() else (60, 60)
    pace = {"delay": delay, "mininterval": interval, "maxinterval": 10 * interval}
    return tqdm(desc=f"    {description}", total=total, leave=False, **pace, **options)


def track(items: Iterable[Item], description: str, total: int | None = None) -> Iterator[Item]:
    """Yield the items, with a progress bar."""
    yield from progress_bar(description, total, iterable=items)


def parallel_map(
    work: Callable[[Item], Result], items: Sequence[Item], description: str
) -> list[Result]:
    """Map in order over one thread per core. It pays for work that releases the GIL."""
    with threadpool_limits(1), ThreadPoolExecutor(cpu_count()) as pool:
        return list(track(pool.map(work, items), description, len(items)))
