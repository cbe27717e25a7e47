"""The start of a text file: its encoding, its delimiter, and the line that names its columns."""

import codecs
import csv
import io
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, product
from pathlib import Path

import pyarrow as pa

from equipoise.errors import InputError
from equipoise.sources.contract import TableSpec
from equipoise.sources.engines.failures import reading
from equipoise.sources.names import snake

MAX_LINE_BYTES = 2**20

_COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd", ".lz4": "lz4"}
_DELIMITERS = ",;\t|"
_MAX_TITLE_LINES = 50


@dataclass(frozen=True)
class Layout:
    header: list[str]
    delimiter: str
    skip_rows: int
    """Lines above the header."""
    encoding: str
    known_columns: int
    """How many of the header's names the table asks for."""


def find_layout(file: Path, origin: str, spec: TableSpec, encoding: str) -> Layout:
    """The first line and delimiter that yield the most of the columns that the table needs."""
    with reading(origin):
        start = unpacked(pa.OSFile(str(file)), file).read(MAX_LINE_BYTES)
        encoding = _own_encoding(file, start, encoding)
    text = start.decode(encoding, errors="replace").removeprefix("\ufeff")
    if not text.strip():
        raise InputError(f"{origin} is empty.")
    if len(start) == MAX_LINE_BYTES and "\n" not in text and "\r" not in text:
        raise too_long(origin)

    renamed = {snake(theirs): ours for theirs, ours in spec.renamed.items()}
    lines = io.StringIO(text, newline="").readlines()
    wanted, layouts = {*spec.columns, *spec.optional_columns}, []
    for number, delimiter in product(range(min(len(lines), _MAX_TITLE_LINES + 1)), _DELIMITERS):
        with suppress(csv.Error):  # a title may be any text
            cells = next(csv.reader(islice(lines, number, None), delimiter=delimiter))
            found = {renamed.get(name, name) for name in map(snake, cells)} & wanted
            layouts.append(Layout(cells, delimiter, number, encoding, len(found)))
            if found and found >= set(spec.columns):
                break
    if not layouts:
        raise InputError(f"{origin} does not start with a header of names.")
    best = max(layouts, key=lambda layout: layout.known_columns)
    if any("\ufffd" in name or "\0" in name for name in best.header):
        raise not_text(origin, encoding)
    return best


def unpacked(stream: pa.NativeFile, file: Path) -> pa.NativeFile:
    return pa.input_stream(stream, _COMPRESSIONS.get(file.suffix.lower()))


def not_text(origin: str, encoding: str) -> InputError:
    return InputError(
        f"{origin} is not text in {encoding}. Name its encoding in "
        "data_engineering.plain.encoding: Excel on Windows writes cp1252."
    )


def too_long(origin: str) -> InputError:
    return InputError(
        f"{origin} has a line over the limit of {MAX_LINE_BYTES // 2**20} MB, "
        "or a quotation mark that is never closed."
    )


def _own_encoding(file: Path, start: bytes, declared: str) -> str:
    """A file in Unicode shows that it is. An older code page would garble it without an error."""
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if codecs.lookup(declared).name.startswith("utf"):
        return declared
    stream = unpacked(pa.OSFile(str(file)), file)
    with suppress(UnicodeError):
        for _ in codecs.iterdecode(iter(lambda: stream.read(MAX_LINE_BYTES), b""), "utf-8"):
            pass
        return "utf-8"
    return declared
