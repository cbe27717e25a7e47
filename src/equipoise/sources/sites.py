"""Finding the sites in an input folder or in the configured servers, and opening them."""

import hashlib
import re
import uuid
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

import ibis

from equipoise.errors import InputError
from equipoise.sources.contract import Format, Source
from equipoise.sources.engines import files, folders
from equipoise.sources.engines.columns import conform, kept_rows
from equipoise.sources.engines.copies import without_copies
from equipoise.sources.engines.failures import reading
from equipoise.sources.engines.servers import Server, ServerTable
from equipoise.sources.leftovers import HIDE_ADVICE, files_left_out, strays
from equipoise.sources.names import snake
from equipoise.sources.readers import formats
from equipoise.sources.settings import SourceSettings

SIMULATED_MARKER = "SIMULATED.txt"
_SAMPLES, _SAMPLE_BYTES = 16, 2**16

_SPARE_COPY = re.compile("(^|_)(archive|backup|bak|copy|old|originals?|previous|raw)(_|$)")
Place = TypeVar("Place")


@dataclass(frozen=True)
class Site:
    name: str
    format: str
    folder: Path | None
    simulated: bool = False
    paths: Mapping[str, Path] = field(default_factory=dict)
    """The file or folder of each table that the format reads."""
    server: Server | None = None
    server_tables: Mapping[str, ServerTable] = field(default_factory=dict)
    scratch: Path | None = None
    """Where patient data may lie while the site is read."""
    max_rows: int | None = None
    """If given, only about that many of each table's first rows are read."""
    left_out: Sequence[str] = ()
    """Files and folders of data, in or beside the site's folder, that are no table of it."""

    def fingerprint(self, strict: bool = True) -> list[Any]:
        """Changes whenever the data may have. Only if `strict` does it look past size and time."""
        if self.server is not None:
            return [self.server.settings.source_version or uuid.uuid4().hex]
        found = [file for path in self.paths.values() for file in folders.table_files(path)]
        states = [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in found]
        return [self.simulated, *states, *map(_traces_of_edits, found if strict else ())]


def find_sites(
    folder: Path, settings: SourceSettings, credentials: Mapping[str, Any] | None = None
) -> list[Site]:
    """The sites at or directly under `folder`, and in servers, with tables and columns checked."""
    sites = _folder_sites(folder, settings) if folder.is_dir() else []
    for database in settings.databases:
        secrets = (credentials or {}).get(database.name) or {}
        sites.append(_server_site(Server(database, secrets), settings))
    for name, count in Counter(site.name for site in sites).items():
        if count > 1:
            raise InputError(f"{count} sites are named {name}.")
    simulated = [site.name for site in sites if site.simulated]
    if 0 < len(simulated) < len(sites):
        raise InputError(
            f"Simulated sites are never mixed with real ones. Move away: {', '.join(simulated)}."
        )
    return sorted(sites, key=lambda site: site.name)


@contextmanager
def open_source(
    site: Site,
    settings: SourceSettings,
    scratch: Path,
    form: Format | None = None,
    duckdb: ibis.BaseBackend | None = None,
) -> Iterator[Source]:
    """The site's tables in its engine. `form` may ask for other tables than its format does."""
    form, max_rows = form or formats()[site.format], site.max_rows
    if site.server is None:
        connection = duckdb or files.embedded_duckdb(scratch, settings)
        yield files.open_files(site.paths, form, settings, connection, scratch, max_rows)
        return
    with site.server.connect() as connection:
        tables, skipped, copies, headers = {}, {}, {}, {}
        origins = {name: f"{place} of {site.name}" for name, place in site.server_tables.items()}
        for spec in [each for each in form.tables(settings) if each.name in origins]:
            with reading(origins[spec.name]):
                table = site.server_tables[spec.name].open(connection)
                headers[spec.name] = table.columns
                table = conform(table, spec, origins[spec.name])
                table = table.limit(max_rows) if max_rows else table
                table, skipped[spec.name] = kept_rows(table, spec)
                tables[spec.name], copies[spec.name] = without_copies(
                    table, spec, origins[spec.name]
                )
        yield Source(tables, origins, settings, skipped, copies, headers=headers)


def _traces_of_edits(file: Path) -> tuple[int, int, str]:
    """No program can set back a file's change time. A sample serves on disks that keep none."""
    state, sample = file.stat(), hashlib.sha256()
    with reading(str(file)), file.open("rb") as stream:
        for start in range(0, state.st_size, max(_SAMPLE_BYTES, state.st_size // _SAMPLES)):
            stream.seek(start)
            sample.update(stream.read(_SAMPLE_BYTES))
    return state.st_ctime_ns, state.st_ino, sample.hexdigest()


def _folder_sites(folder: Path, settings: SourceSettings) -> list[Site]:
    subfolders = [path for path in sorted(folder.iterdir()) if path.is_dir()]
    if site := _folder_site(folder, settings):
        for path in (path for path in subfolders if path.name in site.left_out):
            if not _SPARE_COPY.search(snake(path.name)) and _format_of(path, settings):
                raise InputError(
                    f"{folder} is a site, so the site {path.name} inside it would be lost. Give "
                    f"each site a folder of its own, side by side. {HIDE_ADVICE}"
                )
        return [site]
    found = (
        _folder_site(path, settings) for path in subfolders if not path.name.startswith((".", "_"))
    )
    sites = [site for site in found if site]
    others = strays(folder, [site.folder for site in sites], settings)
    if sites and others:
        sites[0] = replace(sites[0], left_out=[*sites[0].left_out, *others])
    return sites


def _format_of(folder: Path, settings: SourceSettings) -> Format | None:
    listed = {name: folders.list_tables(folder, form.folders) for name, form in formats().items()}
    return _recognise(listed, settings, str(folder))


def _folder_site(folder: Path, settings: SourceSettings) -> Site | None:
    form = _format_of(folder, settings)
    if form is None:
        return None
    paths = _locate(folders.list_tables(folder, form.folders), form, settings, str(folder))
    for spec in form.tables(settings):
        if spec.name in paths:
            files.check_files(paths[spec.name], spec, settings)
    name = folder.name if folder.name not in ("", "..") else folder.resolve().name
    left_out = files_left_out(folder, paths, form, settings)
    return Site(
        name, form.name, folder, (folder / SIMULATED_MARKER).exists(), paths, left_out=left_out
    )


def _server_site(server: Server, settings: SourceSettings) -> Site:
    name = server.settings.name
    with server.connect() as connection:
        listed = server.list_tables(connection)
        form = _recognise(dict.fromkeys(formats(), listed), settings, f"Site {name}")
        if form is None:
            raise InputError(f"Site {name}: its schemas hold tables of no known format.")
        places = _locate(listed, form, settings, f"Site {name}")
        specs = {spec.name: spec for spec in form.tables(settings)}
        for table, place in places.items():
            with reading(f"{place} of {name}"):
                conform(place.open(connection), specs[table], f"{place} of {name}")
    return Site(name, form.name, None, server=server, server_tables=places)


def _recognise(
    tables: Mapping[str, Collection[str]], settings: SourceSettings, origin: str
) -> Format | None:
    """`tables` has the names that each format sees."""
    found = [form for name, form in formats().items() if form.recognise(tables[name], settings)]
    if len(found) > 1:
        names = " and ".join(form.name for form in found)
        raise InputError(f"{origin} holds tables of {names}. Give each format a site of its own.")
    return found[0] if found else None


def _locate(
    listed: Mapping[str, list[Place]], form: Format, settings: SourceSettings, origin: str
) -> dict[str, Place]:
    places: dict[str, Place] = {}
    specs = form.tables(settings)
    for spec in specs:
        names = dict.fromkeys(map(snake, (spec.name, *spec.other_names)))
        found = [place for name in names for place in listed.get(name, [])]
        if len(found) > 1:
            both = " and ".join(map(str, found))
            raise InputError(f"{both} would both be the table {spec.name}. Keep one.")
        if found:
            places[spec.name] = found[0]
    covered = {*places, *(name for one in specs if one.name in places for name in one.stands_for)}
    missing = [one for one in specs if one.required and one.name not in covered]
    if missing:
        lacking = ", ".join(one.name for one in missing)
        problem = f"{origin} is read as {form.name}, but has no table {lacking}."
        raise InputError(f"{problem} {missing[0].advice}".strip())
    return places
