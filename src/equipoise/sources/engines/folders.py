"""Which files in a folder are tables, and under which names."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from equipoise.errors import InputError
from equipoise.sources.engines.failures import reading
from equipoise.sources.engines.foreign import STATISTICS, WORKBOOKS, sheet_names
from equipoise.sources.names import snake

KINDS = "CSV, Parquet, a workbook, or a file of SAS, Stata or SPSS"

_FOREIGN = (*WORKBOOKS, *STATISTICS)
_NATIVE = r"\.(parquet|pq|(csv|tsv|txt)(\.(gz|bz2|zst|lz4))?)"
_TABLE_FILE = re.compile(f"(?i)(.+?)({'|'.join([_NATIVE, *map(re.escape, _FOREIGN)])})")
_OTHER_DATA = re.compile(
    r"(?i)(.+?)(\.(csv|tsv|txt))?\.(zip|7z|rar|xz|tar|tgz|gz|bz2|jsonl?|ndjson|xml|rds|rdata|rda"
    r"|feather|arrow|orc|avro|pkl|h5|mat|db|sqlite|duckdb|mdb|accdb|dbf|dat|psv|tab|numbers)"
)
_DESCRIPTION = re.compile(
    "(^|_)(docs?|documentation|code_?books?|dictionary|readme|specification|templates?)(_|$)"
)


def list_tables(folder: Path, subfolders: Sequence[str] = ()) -> dict[str, list[Path]]:
    """The files and folders that may be tables, by table name. A workbook is each of its sheets.

    A workbook gives way to the CSV file that was saved from it.
    """
    homes = [folder, *(path for path in entries(folder) if path.name.lower() in subfolders)]
    paths = [path for home in homes if home.is_dir() for path in _preferred(entries(home))]
    found: dict[str, list[Path]] = {}
    for path in paths:
        if path.is_dir() or _TABLE_FILE.fullmatch(path.name):
            found.setdefault(table_name(path), []).append(path)
    by_sheet: dict[str, list[Path]] = {}
    for path in filter(is_workbook, () if describes_data(folder) else paths):
        for name in _sheets(path, path.stat().st_mtime_ns):
            by_sheet.setdefault(name, []).append(path)
    # A codebook whose sheets are named after the tables does not displace them.
    return by_sheet | found


def table_files(path: Path) -> Iterator[Path]:
    """The file itself, or the parts anywhere in the folder."""
    if path.is_dir():
        for entry in _preferred(entries(path)):
            yield from table_files(entry)
    elif _TABLE_FILE.fullmatch(path.name):
        yield path


def data_files(path: Path) -> Iterator[Path]:
    """Likewise, with the files that hold data in a form that is not read."""
    if path.is_dir():
        for entry in entries(path):
            yield from data_files(entry)
    elif _TABLE_FILE.fullmatch(path.name) or _OTHER_DATA.fullmatch(path.name):
        yield path


def table_name(path: Path) -> str:
    found = _TABLE_FILE.fullmatch(path.name) or _OTHER_DATA.fullmatch(path.name)
    return snake(found[1] if found else path.name)


def describes_data(path: Path) -> bool:
    return bool(_DESCRIPTION.search(table_name(path)))


def is_workbook(file: Path) -> bool:
    return file.suffix.lower() in WORKBOOKS


def is_foreign(file: Path) -> bool:
    return file.suffix.lower() in _FOREIGN


def is_parquet(file: Path) -> bool:
    return file.suffix.lower() in (".parquet", ".pq")


def entries(folder: Path) -> list[Path]:
    """Without what other programs leave behind, such as `.DS_Store`, and without codebooks."""
    with reading(str(folder)):
        found = sorted(path for path in folder.iterdir() if not path.name.startswith(tuple("._~")))
    return [path for path in found if not (is_workbook(path) and describes_data(path))]


def _preferred(paths: list[Path]) -> list[Path]:
    native = {
        table_name(path)
        for path in paths
        if path.is_dir() or (_TABLE_FILE.fullmatch(path.name) and not is_foreign(path))
    }
    return [path for path in paths if not (is_foreign(path) and table_name(path) in native)]


@lru_cache
def _sheets(file: Path, _changed: int) -> set[str]:
    """A damaged workbook is refused only if its name makes it a table."""
    with suppress(InputError):
        return set(map(snake, sheet_names(file)))
    return set()
