"""Reading each site as a run would, but only the start of a large one."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from equipoise.checkup.studies import StudyCounts, count_cohorts
from equipoise.errors import InputError
from equipoise.parameters import Parameters
from equipoise.sources.added_names import added_names, refuse_unknown
from equipoise.sources.engines.folders import KINDS, table_files
from equipoise.sources.harmonise import Canonical, harmonise
from equipoise.sources.readers import formats
from equipoise.sources.settings import Name
from equipoise.sources.sites import Site, find_sites

SAMPLE_ROWS = 600_000  # more than MIMIC-IV has admissions, so that sampled events find their own
WHOLE_BYTES = 120_000_000
_PACKING = 8  # how much smaller a compressed or Parquet file is than its text


@dataclass(frozen=True)
class SiteSurvey:
    site: Site
    problems: list[str] = field(default_factory=list)
    tables: Canonical | None = None
    """None if a problem stopped the reading."""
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
    names, known, all_read = added_names(parameters.data_engineering, sites), set[Name](), True
    for site in sites:
        with TemporaryDirectory(prefix="equipoise-check-") as scratch:
            rows = SAMPLE_ROWS if _is_large(site) else None
            survey = _survey(replace(site, scratch=Path(scratch), max_rows=rows), parameters, known)
            all_read &= survey.tables is not None
            yield survey
    if all_read:
        refuse_unknown(names, known)


def _survey(site: Site, parameters: Parameters, known: set[Name]) -> SiteSurvey:
    # Read alone, a site would not know the others that it is said to overlap.
    strict, problems = parameters.data_engineering.model_copy(update={"overlapping_sites": []}), []
    # Where too much would be dropped, a second reading shows what and why.
    for settings in (strict, strict.model_copy(update={"max_dropped_share": 1.0})):
        try:
            tables = harmonise([site], settings, known)
        except InputError as error:
            problems.append(str(error))
            if "would be dropped" in str(error) or "max_dropped_share" in str(error):
                continue
            break
        return SiteSurvey(site, problems, tables, count_cohorts(tables, parameters))
    return SiteSurvey(site, list(dict.fromkeys(problems)))


def _is_large(site: Site) -> bool:
    files = [file for path in site.paths.values() for file in table_files(path)]
    is_text = {".csv", ".tsv", ".txt"}.__contains__
    size = sum(file.stat().st_size * (1 if is_text(file.suffix) else _PACKING) for file in files)
    return site.server is not None or size > WHOLE_BYTES


def _nothing_found(folder: Path) -> str:
    names = sorted(path.name for path in folder.iterdir() if not path.name.startswith("."))
    holds = f"holds {', '.join(names[:20])}{', …' * (len(names) > 20)}" if names else "is empty"
    return (
        f"{folder} has no site in a known format ({', '.join(formats())}). It {holds}.\n"
        "Plain tables are named stays and treatments, and optionally measurements, diagnoses, "
        f"procedures and outcomes. Each is {KINDS}. Map other names "
        "in conf/local/parameters.yml:\n\n"
        "data_engineering:\n"
        "  plain:\n"
        "    tables:\n"
        "      encounters: {holds: stays, columns: {MRN: patient_id}}"
    )
