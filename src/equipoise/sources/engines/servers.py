"""A site in PostgreSQL or Spark. A reader's expressions run there; only their results travel."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NoReturn

import ibis
import pyarrow as pa
import pyarrow.parquet as pq

from equipoise.errors import InputError
from equipoise.progress import track
from equipoise.sources.engines.failures import reading
from equipoise.sources.names import snake
from equipoise.sources.settings import DatabaseSettings

_ROWS_IN_BATCH = 100_000
_LIBRARIES = {"postgres": "psycopg", "spark": "pyspark"}


@dataclass(frozen=True)
class ServerTable:
    schema: str
    name: str

    def __str__(self) -> str:
        return f"{self.schema}.{self.name}"

    def open(self, connection: ibis.BaseBackend) -> ibis.Table:
        return connection.table(self.name, database=self.schema)


@dataclass(frozen=True)
class Server:
    settings: DatabaseSettings
    credentials: Mapping[str, Any] = field(repr=False, compare=False)
    """Keywords of libpq, or Spark's configuration. Each also reads its own environment."""

    def __reduce__(self) -> NoReturn:
        raise TypeError("A server's credentials are never pickled.")

    @contextmanager
    def connect(self) -> Iterator[ibis.BaseBackend]:
        name, engine = self.settings.name, self.settings.engine
        if find_spec(_LIBRARIES[engine]) is None:
            raise InputError(f"Site {name} needs an extra: pip install '.[{engine}]'")
        try:
            connection = (_postgres if engine == "postgres" else _spark)(self.credentials)
        except Exception as error:
            # The library's message can hold the user's name or the whole connection string.
            raise InputError(
                f"Site {name}: no connection to {engine} ({type(error).__name__}). Check that the "
                f"server runs, and the entry databases.{name} in conf/local/credentials.yml."
            ) from None
        try:
            yield connection
        finally:
            if engine == "postgres":  # a Spark session is shared, and ends with the process
                connection.disconnect()

    def list_tables(self, connection: ibis.BaseBackend) -> dict[str, list[ServerTable]]:
        found: dict[str, list[ServerTable]] = {}
        for schema in self.settings.schemas:
            with reading(f"Schema {schema} of site {self.settings.name}"):
                names = connection.list_tables(database=schema)
            if not names:
                raise InputError(
                    f"Site {self.settings.name}: schema {schema} has no table that may be read."
                )
            for name in names:
                found.setdefault(snake(name), []).append(ServerTable(schema, name))
        return found


def fetch(rows: ibis.Table, target: Path, description: str) -> None:
    """Run the expression in its server, and stream the result into a Parquet file."""
    connection = rows.get_backend()
    # Arrow cannot be filled from the drivers' decimals and UUIDs as they come.
    rows = rows.cast(
        {
            name: "float64" if kind.is_decimal() else "string"
            for name, kind in rows.schema().items()
            if kind.is_decimal() or kind.is_uuid() or kind.is_null()
        }
    )
    schema = pa.schema(column.with_nullable(True) for column in rows.schema().to_pyarrow())
    if connection.name == "pyspark":
        batches = _spark_batches(connection.raw_sql(connection.compile(rows)))
    else:
        batches = connection.to_pyarrow_batches(rows, chunk_size=_ROWS_IN_BATCH)
    with pq.ParquetWriter(target, schema) as writer:
        for batch in track(batches, description):
            writer.write_batch(batch.cast(schema))


def _postgres(credentials: Mapping[str, Any]) -> ibis.BaseBackend:
    import psycopg

    keywords: dict[str, Any] = {"connect_timeout": 20, **credentials}
    connection = psycopg.connect(autocommit=True, **keywords)
    connection.execute("SET SESSION CHARACTERISTICS AS TRANSACTION READ ONLY")
    connection.execute("SET cursor_tuple_fraction = 1")  # plan for all rows, not the first few
    return ibis.postgres.from_connection(connection)


def _spark(credentials: Mapping[str, Any]) -> ibis.BaseBackend:
    import logging
    import sys

    from pyspark.sql import SparkSession

    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    # Spark logs a failed row to the terminal, and shows its queries on a web page.
    options = {"spark.log.level": "OFF", "spark.ui.enabled": "false", **credentials}
    for logger in ("DataFrameQueryContextLogger", "SQLQueryContextLogger"):
        logging.getLogger(logger).disabled = True
    return ibis.pyspark.connect(SparkSession.builder.config(map=options).getOrCreate())


def _spark_batches(frame: Any) -> Iterator[pa.RecordBatch]:
    """One partition at a time: Ibis would collect the whole result in the driver's memory."""

    def pack(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            sink = pa.BufferOutputStream()
            options = pa.ipc.IpcWriteOptions(compression="lz4")
            with pa.ipc.new_stream(sink, batch.schema, options=options) as writer:
                writer.write_batch(batch)
            yield pa.record_batch({"packed": [sink.getvalue().to_pybytes()]})

    for row in frame.mapInArrow(pack, "packed binary").toLocalIterator(prefetchPartitions=True):
        yield from pa.ipc.open_stream(bytes(row.packed))
