"""Reading each site as a run would, but only the start of a large one."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from equipoise.checkup.studies import StudyCounts, count_cohorts
from equipoise.checkup.unread import unread_items
from equipoise.errors import InputError
from equipoise.parameters import Parameters
from equipoise.sources.engines.folders import list_tables, table_files
from equipoise.sources.harmonise import Canonical, harmonise
from equipoise.sources.readers import formats
from equipoise.sources.sites import Site, find_sites

SAMPLE_ROWS = 600_000  # more than MIMIC-IV has admissions, so that sampled events find their own
WHOLE_BYTES = 120_000_000
_PACKING = 8  # how much smaller a compressed or Parquet file is than its text


@dataclass(frozen=True)
class SiteSurvey:
    site: Site
    other_files: list[str]
    problems: list[str] = field(default_factory=list)
    tables: Canonical | None = None
    """None if a problem stopped the reading."""
    unread: pd.Series | None = None
    """Rows by name, of the commonest results that the reader skips."""
    cohorts: StudyCounts | None = None

    @property
    def is_sampled(self) -> bool:
        return self.site.max_rows is not None


def survey_sites(
    folder: Path, parameters: Parameters, credentials: Mapping[str, Any] | None = None
) -> Iterator[SiteSurvey]:
    """A site's event tables can be queried until the next site is asked for."""
    sites = find_sites(folder, parameters.data_engineering, credentials)
    if not sites:
        raise InputError(_nothing_found(folder))
    for site in sites:
        with TemporaryDirectory(prefix="equipoise-check-") as scratch:
            rows = SAMPLE_ROWS if _is_large(site) else None
            yield _survey(replace(site, scratch=Path(scratch), max_rows=rows), parameters)


def _survey(site: Site, parameters: Parameters) -> SiteSurvey:
    strict, problems = parameters.data_engineering, []
    # Where too much would be dropped, a second reading shows what and why.
    for settings in (strict, strict.model_copy(update={"max_dropped_share": 1.0})):
        try:
            tables = harmonise([site], settings)
        except InputError as error:
            problems.append(str(error))
            if "would be dropped" in str(error) or "max_dropped_share" in str(error):
                continue
            break
        unread, cohorts = unread_items(site, settings), count_cohorts(tables, parameters)
        return SiteSurvey(site, _other_files(site), problems, tables, unread, cohorts)
    return SiteSurvey(site, _other_files(site), list(dict.fromkeys(problems)))


def _is_large(site: Site) -> bool:
    files = [file for path in site.paths.values() for file in table_files(path)]
    is_text = {".csv", ".tsv", ".txt"}.__contains__
    size = sum(file.stat().st_size * (1 if is_text(file.suffix) else _PACKING) for file in files)
    return site.server is not None or size > WHOLE_BYTES


def _other_files(site: Site) -> list[str]:
    if site.folder is None:
        return []
    listed = list_tables(site.folder, formats()[site.format].folders)
    homes = {path.parent for path in site.paths.values()}
    return [
        path.name
        for paths in listed.values()
        for path in paths
        if path not in {*site.paths.values(), *homes}
        and path.suffix != ".txt"
        and any(table_files(path))
    ]


def _nothing_found(folder: Path) -> str:
    names = sorted(path.name for path in folder.iterdir() if not path.name.startswith("."))
    holds = f"holds {', '.join(names[:20])}{', …' * (len(names) > 20)}" if names else "is empty"
    return (
        f"{folder} has no site in a known format ({', '.join(formats())}). It {holds}.\n"
        "Plain tables are CSV or Parquet files named stays and treatments, and optionally "
        "measurements, diagnoses and procedures. Save a workbook's sheets as CSV. Map other names "
        "in conf/local/parameters.yml:\n\n"
        "data_engineering:\n"
        "  plain:\n"
        "    tables:\n"
        "      encounters: {holds: stays, columns: {MRN: patient_id}}"
    )
