"""Ctrl-C and SIGTERM end a run in the same clean way."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

import click

# DuckDB, Numba and Kedro turn an interrupt into errors of their own, so the signal is noted.
_received: list[int] = []


def was_stopped(error: BaseException) -> bool:
    return bool(_received) or isinstance(error, KeyboardInterrupt)


@contextmanager
def stop_as_message() -> Iterator[None]:
    """For the command line. A notebook keeps its own handlers."""
    heeded = [s for s in (signal.SIGINT, signal.SIGTERM) if signal.getsignal(s) != signal.SIG_IGN]
    earlier = {number: signal.signal(number, _interrupt) for number in heeded}
    try:
        yield
    except BaseException:
        if not _received:
            raise
        click.echo("\nStopped. The same command goes on from the last finished step.", err=True)
        raise SystemExit(128 + _received[0]) from None
    finally:
        _received.clear()
        for number, handler in earlier.items():
            signal.signal(number, handler)


def _interrupt(number: int, frame: object) -> None:
    _received.append(number)
    raise KeyboardInterrupt
