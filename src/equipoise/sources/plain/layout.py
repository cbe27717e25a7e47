"""Finding a text file's header, and with it the delimiter."""

import codecs
import csv
import io
from contextlib import suppress
from itertools import islice, product
from pathlib import Path

import pyarrow as pa

from equipoise.errors import InputError
from equipoise.sources.contract import CsvLayout, TableSpec
from equipoise.sources.engines.text import MAX_LINE_BYTES
from equipoise.sources.names import snake
from equipoise.sources.settings import SourceSettings

DELIMITERS = ",;\t|"
MAX_TITLE_LINES = 50
ENCODING_ADVICE = (
    "Name its encoding in data_engineering.plain.encoding: Excel on Windows writes cp1252, "
    "or utf-16 for Unicode text."
)


def find_layout(file: Path, spec: TableSpec, settings: SourceSettings) -> CsvLayout:
    """The first line and delimiter that yield the most of the columns that the table needs."""
    encoding = settings.plain.for_file(file).encoding
    with pa.input_stream(file) as stream:
        start = stream.read(MAX_LINE_BYTES)
    try:
        text = codecs.getincrementaldecoder(encoding)().decode(start)
    except UnicodeError:
        raise InputError(f"{file} is not text in {encoding}. {ENCODING_ADVICE}") from None

    renamed = {snake(theirs): ours for theirs, ours in spec.renamed.items()}
    lines = islice(io.StringIO(text.removeprefix("\ufeff"), newline=""), MAX_TITLE_LINES + 1)
    best, most = CsvLayout(",", encoding, 0, ENCODING_ADVICE), 0
    for (number, line), delimiter in product(enumerate(lines), DELIMITERS):
        with suppress(csv.Error):  # a title may be any text
            cells = map(snake, next(csv.reader([line], delimiter=delimiter)))
            found = len({renamed.get(cell, cell) for cell in cells} & set(spec.columns))
            if found > most:
                best, most = CsvLayout(delimiter, encoding, number, ENCODING_ADVICE), found
        if most == len(spec.columns):
            break
    return best
