"""CSV files, read once as a stream into Parquet. Only the wanted columns and rows are kept."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv
import pyarrow.parquet as pq

from equipoise.errors import InputError
from equipoise.sources.contract import CsvLayout, TableSpec
from equipoise.sources.engines.columns import column_type, match_columns
from equipoise.sources.engines.failures import reading

MAX_LINE_BYTES = 2**20
_BLOCK_BYTES = 4 * MAX_LINE_BYTES
_COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd", ".lz4": "lz4"}
_ROWS_IN_GROUP = 250_000
_TYPES = {"int64": pa.int64(), "float64": pa.float64(), "timestamp": pa.timestamp("us")}
_EXPECTED = {"int64": "a whole number", "float64": "a number", "timestamp": "a timestamp"}


@dataclass(frozen=True)
class TextFile:
    path: Path
    spec: TableSpec
    layout: CsvLayout

    def header(self) -> list[str]:
        with reading(str(self.path)), pa.input_stream(self.path) as stream:
            start = stream.read(MAX_LINE_BYTES)
        text = start.decode(self.layout.encoding, errors="replace").removeprefix("\ufeff")
        if not text.strip():
            raise InputError(f"{self.path} is empty.")
        if len(start) == MAX_LINE_BYTES and "\n" not in text and "\r" not in text:
            raise self._too_long()
        lines = islice(io.StringIO(text, newline=""), self.layout.skip_rows, None)
        try:
            return next(csv.reader(lines, delimiter=self.layout.delimiter), [])
        except csv.Error:
            raise InputError(f"{self.path} does not start with a header of names.") from None

    def check(self) -> None:
        match_columns(self.header(), self.spec, str(self.path))

    def stage(self, target: Path, max_rows: int | None, go_on: Callable[[int], bool]) -> int:
        """Write the wanted part to `target`, and return the number of rows skipped.

        `go_on` is told how many more of the file's bytes were read, and may stop the reading.
        """
        header = self.header()
        names = match_columns(header, self.spec, str(self.path))
        types = {place: column_type(self.spec, name) for place, name in names.items()}
        schema = pa.schema({names[at]: _TYPES.get(types[at], pa.string()) for at in names})
        keep = self.spec.keep
        wanted = pa.array(list(keep[1]), schema.field(keep[0]).type) if keep else None
        rows = skipped = position = 0
        with (
            reading(str(self.path)),
            pq.ParquetWriter(target, schema, compression="lz4", write_statistics=False) as writer,
        ):
            waiting: list[pa.RecordBatch] = []
            file = pa.OSFile(str(self.path))  # Arrow reads ahead, and closes it when it is done
            stream = pa.input_stream(file, _COMPRESSIONS.get(self.path.suffix))
            for batch in self._batches(stream, len(header), names, schema):
                rows += len(batch)
                kept = batch.filter(pc.is_in(batch[keep[0]], wanted)) if keep else batch
                skipped += len(batch) - len(kept)
                waiting.append(kept)
                if sum(map(len, waiting)) >= _ROWS_IN_GROUP:
                    writer.write_table(pa.Table.from_batches(waiting))
                    waiting = []
                earlier, position = position, file.tell()
                if not go_on(position - earlier) or (max_rows and rows >= max_rows):
                    break
            writer.write_table(pa.Table.from_batches(waiting, schema))
        return skipped

    def _batches(
        self, stream: pa.NativeFile, width: int, names: dict[int, str], schema: pa.Schema
    ) -> Iterator[pa.RecordBatch]:
        def skip_if_blank(row: arrow_csv.InvalidRow) -> str:
            return "error" if row.text.replace(self.layout.delimiter, "").strip() else "skip"

        last_cell = None
        try:
            for batch in arrow_csv.open_csv(
                stream,
                arrow_csv.ReadOptions(
                    use_threads=False,
                    block_size=_BLOCK_BYTES,
                    skip_rows=self.layout.skip_rows,
                    column_names=[names.get(place, f" {place}") for place in range(width)],
                    skip_rows_after_names=1,
                    encoding=self.layout.encoding,
                ),
                arrow_csv.ParseOptions(
                    delimiter=self.layout.delimiter,
                    quote_char='"' if self.layout.has_quoting else False,
                    newlines_in_values=True,
                    invalid_row_handler=skip_if_blank,
                ),
                arrow_csv.ConvertOptions(
                    column_types=schema,
                    include_columns=schema.names,
                    null_values=[""],
                    strings_can_be_null=True,
                ),
            ):
                last_cell = batch.columns[-1][-1].as_py() if len(batch) else last_cell
                yield batch
        except (pa.ArrowInvalid, UnicodeError) as error:
            if "Empty CSV" not in str(error):
                raise self._explain(error, names) from None
        except OSError as error:
            if error.errno:
                raise
            raise InputError(f"{self.path} is truncated or damaged. Copy it again.") from None
        if isinstance(last_cell, str) and last_cell.endswith("\n") and last_cell.count("\n") > 1:
            raise InputError(f"{self.path} has a quotation mark that is never closed.")

    def _explain(self, error: Exception, names: dict[int, str]) -> InputError:
        """Arrow's message quotes the cell, so only its numbers are passed on."""
        message = str(error)
        row = re.match(r"[^'\"]*?Row #(\d+)", message)
        where = f"{self.path}, row {int(row[1]):,}" if row else str(self.path)
        if isinstance(error, UnicodeError) or "invalid UTF8" in message:
            problem = f"{where} is not text in the encoding {self.layout.encoding}."
            return InputError(f"{problem} {self.layout.encoding_advice}".strip())
        if column := re.match(r"In CSV column #(\d+)", message):
            name = names[int(column[1])]
            expected = _EXPECTED.get(column_type(self.spec, name), "text")
            return InputError(f"{where}: a cell of column {name} is not {expected}.")
        if cells := re.search(r"Expected (\d+) columns, got (\d+)", message):
            return InputError(f"{where} has {cells[2]} cells, but the header has {cells[1]}.")
        if "straddl" in message:
            return self._too_long()
        return InputError(f"{where} cannot be read as CSV.")

    def _too_long(self) -> InputError:
        return InputError(
            f"{self.path} has a line over the limit of {MAX_LINE_BYTES // 2**20} MB, "
            "or a quotation mark that is never closed."
        )
