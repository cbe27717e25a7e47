"""Libraries quote the row that they failed on. These messages do not."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager

import duckdb

from equipoise.errors import InputError

_ENGINE_PACKAGES: tuple[str, ...] = ("duckdb", "_duckdb", "pyarrow", "psycopg", "pyspark", "py4j")
_ENGINE_PACKAGES += ("python_calamine", "pyreadstat")
_MISTAKES_IN_SQL = (duckdb.BinderException, duckdb.ParserException)
_CANNOT_WRITE = "A working file under output_dir cannot be written"
_FAILED_WRITES = {
    errno.ENOSPC: "The disk is full. Make room and run again.",
    errno.EDQUOT: f"{_CANNOT_WRITE}: your disk quota is used up.",
    errno.EFBIG: f"{_CANNOT_WRITE}: it is over the system's limit on the size of a file.",
    errno.EROFS: f"{_CANNOT_WRITE}: the file system is read-only.",
}


@contextmanager
def reading(origin: str) -> Iterator[None]:
    """Turn an engine's failure into an `InputError` that names `origin` and holds no data."""
    try:
        yield
    except (InputError, *_MISTAKES_IN_SQL):
        raise
    except duckdb.OutOfMemoryException:
        raise InputError(
            f"{origin} needs more memory than data_engineering.memory_gb allows."
        ) from None
    except Exception as error:
        # Python, Arrow and DuckDB raise different types, but all quote the system's words.
        for number, problem in _FAILED_WRITES.items():
            if os.strerror(number) in str(error):
                raise InputError(problem) from None
        if isinstance(error, OSError) and error.strerror:
            raise InputError(f"{origin} cannot be read: {error.strerror}.") from None
        if isinstance(error, OSError) or type(error).__module__.startswith(_ENGINE_PACKAGES):
            raise InputError(
                f"{origin} cannot be read ({type(error).__name__}). It may be cut short or "
                "damaged, or hold text in a column of numbers or times."
            ) from None
        raise
