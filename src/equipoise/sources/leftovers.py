"""Files and folders beside those that are read. None may vanish without a word."""

import re
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from equipoise.errors import InputError
from equipoise.sources.contract import Format
from equipoise.sources.engines.folders import (
    KINDS,
    data_files,
    describes_data,
    entries,
    is_foreign,
    table_files,
    table_name,
)
from equipoise.sources.names import snake
from equipoise.sources.readers import formats
from equipoise.sources.settings import SourceSettings

HIDE_ADVICE = "To leave it out, begin its name with _."

_NO_HOSPITAL = re.compile(
    "((notes?|out|outputs?|results?|reports?|analysis|figures|code|scripts?|notebooks|conf|mlruns"
    r"|lookups?|mappings?|references?|vocabulary|archive|backups?|old|\d+)(_|$))+"
)


def files_left_out(
    folder: Path, paths: Mapping[str, Path], form: Format, settings: SourceSettings
) -> list[str]:
    """A site's other data files. One that is plainly meant to be read stops the run."""
    names = _table_names([form], settings)
    homes = [folder, *(path for path in entries(folder) if path.name.lower() in form.folders)]
    read, left_out = {*paths.values(), *homes}, []
    for table in filter(Path.is_dir, paths.values()):
        parts = {part.parent / table_name(part) for part in table_files(table)}
        for file in data_files(table):
            if file.parent / table_name(file) not in parts and file.suffix != ".json":
                raise _unreadable(file)
    taken = set(map(table_name, paths.values()))
    for path in (path for home in homes if home.is_dir() for path in entries(home)):
        if path in read or not _holds_data(path):
            continue
        name = table_name(path)
        if name in names - taken and not is_foreign(path):
            raise _unreadable(path)
        if (part := re.fullmatch(r"(.+?)_?(part_?)?\d[\d_]*", name)) and part[1] in names - {name}:
            raise InputError(
                f"{path} looks like a part of the table {part[1]}. Put all parts in a folder named "
                f"{part[1]}. {HIDE_ADVICE}"
            )
        left_out.append(path.name)
    return left_out


def strays(folder: Path, sites: Collection[Path | None], settings: SourceSettings) -> list[str]:
    """What holds data in a folder of sites, but is none. A hospital's records stop the run."""
    names = _table_names(formats().values(), settings)
    found = [path for path in entries(folder) if path not in sites and _holds_data(path)]
    for path in filter(_may_be_hospital, found):
        files = [file for file in data_files(path) if _holds_data(file)]
        if names.intersection(map(table_name, files)) or (sites and len(files) > 1):
            raise InputError(
                f"{path} holds data, but is no site in a known format. A site has its tables "
                f"directly in its folder, as {KINDS}. Map other names in "
                f"data_engineering.plain.tables. {HIDE_ADVICE}"
            )
    return [f"../{path.name}" for path in found]


def _may_be_hospital(path: Path) -> bool:
    is_output = any((path / layer).is_dir() for layer in ("02_intermediate", "03_primary"))
    is_other = _NO_HOSPITAL.fullmatch(snake(path.name)) and not snake(path.name)[0].isdigit()
    return path.is_dir() and not (is_output or is_other or describes_data(path))


def _table_names(forms: Iterable[Format], settings: SourceSettings) -> set[str]:
    specs = (spec for form in forms for spec in form.tables(settings))
    return {snake(name) for spec in specs for name in (spec.name, *spec.other_names)}


def _holds_data(path: Path) -> bool:
    return any(file.suffix.lower() != ".txt" for file in data_files(path))


def _unreadable(file: Path) -> InputError:
    return InputError(f"{file} is not read in this form. Save it as {KINDS}. {HIDE_ADVICE}")
