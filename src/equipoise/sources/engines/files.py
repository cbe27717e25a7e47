"""A site that is a folder of CSV or Parquet files, read by embedded DuckDB."""

import glob
import re
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from threading import Event

import ibis
import pyarrow.parquet as pq
from joblib import cpu_count

from equipoise.errors import InputError
from equipoise.progress import progress_bar
from equipoise.sources.contract import CsvLayout, Format, Source, TableSpec
from equipoise.sources.engines.columns import conform, kept_rows, match_columns
from equipoise.sources.engines.failures import reading
from equipoise.sources.engines.text import TextFile
from equipoise.sources.names import snake
from equipoise.sources.settings import SourceSettings

_BYTES_IN_ROW = 40
_TABLE_FILE = re.compile(r"(.+?)\.((?i:parquet|pq)|(?i:csv|tsv|txt)(\.(gz|bz2|zst|lz4))?)")


def embedded_duckdb(scratch: Path, settings: SourceSettings) -> ibis.BaseBackend:
    """A connection that spills only into `scratch`, and never downloads an extension."""
    return ibis.duckdb.connect(
        memory_limit=f"{settings.memory_gb}GB",
        temp_directory=str(scratch / "spill"),
        autoinstall_known_extensions=False,
    )


def list_tables(folder: Path, subfolders: Sequence[str] = ()) -> dict[str, list[Path]]:
    """The files and folders that may be tables, by table name."""
    homes = [folder, *(path for path in _entries(folder) if path.name.lower() in subfolders)]
    found: dict[str, list[Path]] = {}
    for path in (path for home in homes if home.is_dir() for path in _entries(home)):
        file = _TABLE_FILE.fullmatch(path.name)
        if file or path.is_dir():
            found.setdefault(snake(file[1] if file else path.name), []).append(path)
    return found


def table_files(path: Path) -> Iterator[Path]:
    """The file itself, or the parts anywhere in the folder."""
    if path.is_dir():
        for entry in _entries(path):
            yield from table_files(entry)
    elif _TABLE_FILE.fullmatch(path.name):
        yield path


def check_files(path: Path, spec: TableSpec, form: Format, settings: SourceSettings) -> None:
    """Refuse a table that lacks a column, reading only its header."""
    files = list(table_files(path))
    if not files:
        raise InputError(f"{path} holds no CSV or Parquet file.")
    if len(set(map(_is_parquet, files))) > 1:
        raise InputError(f"{path} mixes CSV and Parquet parts. Keep one kind.")
    for file in files:
        if _is_parquet(file):
            with reading(str(file)), file.open("rb") as stream:
                match_columns(pq.read_schema(stream).names, spec, str(file))
        else:
            _text_file(file, spec, form, settings).check()


def open_files(
    paths: Mapping[str, Path],
    form: Format,
    settings: SourceSettings,
    connection: ibis.BaseBackend,
    scratch: Path,
    max_rows: int | None,
) -> Source:
    """Each text file is decompressed once, into `scratch`, however often a reader uses it."""
    specs = {spec.name: spec for spec in form.tables(settings) if spec.name in paths}
    files = {name: list(table_files(paths[name])) for name in specs}
    if max_rows:
        files = {name: _first_parts(parts, max_rows) for name, parts in files.items()}
    texts = [
        _text_file(file, specs[name], form, settings)
        for name in specs
        for file in files[name]
        if not _is_parquet(file)
    ]
    staged = _stage(texts, scratch, max_rows)
    tables, skipped = {}, {}
    for name, spec in specs.items():
        origin = str(paths[name])
        with reading(origin):
            if name in staged:
                table = read_parquet(connection, [file for file, _ in staged[name]])
                tables[name] = conform(table, replace(spec, renamed={}), origin)
                skipped[name] = sum(count for _, count in staged[name])
            else:
                table = conform(read_parquet(connection, files[name]), spec, origin)
                table = table.limit(max_rows) if max_rows else table
                tables[name], skipped[name] = kept_rows(table, spec)
    origins = {name: str(paths[name]) for name in specs}
    delimiters = {text.spec.name: text.layout.delimiter for text in texts}
    return Source(tables, origins, settings, skipped, delimiters)


def read_parquet(connection: ibis.BaseBackend, files: Sequence[Path]) -> ibis.Table:
    patterns = [glob.escape(str(file)) for file in files]
    return connection.read_parquet(patterns, union_by_name=True, hive_partitioning=False)


def _first_parts(parts: list[Path], rows: int) -> list[Path]:
    """Enough of a folder's parts to hold about that many rows."""
    before = accumulate((part.stat().st_size for part in parts), initial=0)
    return [part for part, size in zip(parts, before, strict=False) if size < rows * _BYTES_IN_ROW]


def _stage(
    texts: list[TextFile], scratch: Path, max_rows: int | None
) -> dict[str, list[tuple[Path, int]]]:
    """Each table's Parquet files, with the number of rows skipped for each."""
    texts = sorted(texts, key=lambda text: -text.path.stat().st_size)
    targets = [scratch / f"staged-{number}.parquet" for number in range(len(texts))]
    size, abandoned = sum(text.path.stat().st_size for text in texts), Event()
    bar = progress_bar("reading files", size, unit="B", unit_scale=True)

    def go_on(more_bytes: int) -> bool:
        bar.update(more_bytes)
        return not abandoned.is_set()

    with bar, ThreadPoolExecutor(cpu_count()) as pool:
        jobs = [
            pool.submit(text.stage, to, max_rows, go_on)
            for text, to in zip(texts, targets, strict=True)
        ]
        try:
            for job in as_completed(jobs):
                job.result()
        finally:
            abandoned.set()  # a bad file is refused without waiting for a large one
    counts = [job.result() for job in jobs]
    staged: dict[str, list[tuple[Path, int]]] = {}
    for text, target, count in zip(texts, targets, counts, strict=True):
        staged.setdefault(text.spec.name, []).append((target, count))
    return staged


def _text_file(file: Path, spec: TableSpec, form: Format, settings: SourceSettings) -> TextFile:
    with reading(str(file)):
        layout = form.csv_layout(file, spec, settings) if form.csv_layout else CsvLayout()
    return TextFile(file, spec, layout)


def _is_parquet(file: Path) -> bool:
    return file.suffix.lower() in (".parquet", ".pq")


def _entries(folder: Path) -> list[Path]:
    """Without what other programs leave behind, such as `.DS_Store` or `_SUCCESS`."""
    with reading(str(folder)):
        return sorted(path for path in folder.iterdir() if not path.name.startswith(tuple("._~")))
