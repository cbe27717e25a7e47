"""Libraries quote the row that they failed on. These messages do not."""

from collections.abc import Iterator
from contextlib import contextmanager

import duckdb

from equipoise.errors import InputError

_ENGINE_PACKAGES = ("duckdb", "_duckdb", "pyarrow", "psycopg", "pyspark", "py4j")
_MISTAKES_IN_SQL = (duckdb.BinderException, duckdb.ParserException)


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
        if "No space left" in str(error):
            raise InputError("The disk is full. Make room and run again.") from None
        if isinstance(error, OSError) and error.strerror:
            raise InputError(f"{origin} cannot be read: {error.strerror}.") from None
        if isinstance(error, OSError) or type(error).__module__.startswith(_ENGINE_PACKAGES):
            raise InputError(
                f"{origin} cannot be read ({type(error).__name__}). It may be cut short or "
                "damaged, or hold text in a column of numbers or times."
            ) from None
        raise
