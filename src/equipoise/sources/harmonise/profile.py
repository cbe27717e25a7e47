"""Each concept's counts and spread at a site, and the stop when most of one would be lost."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from equipoise.errors import InputError
from equipoise.sources.dictionary import concept, concepts
from equipoise.sources.harmonise.spellings import IGNORED
from equipoise.sources.harmonise.tally import Fault
from equipoise.sources.harmonise.workspace import Workspace, scan

PERCENTILES = (1, 5, 25, 50, 75, 95, 99)
_FEWEST_TO_STOP = 10  # a handful of bad values says nothing about a concept's unit


def profile_concepts(
    files: Sequence[Path], units: Mapping[str, str], workspace: Workspace
) -> pd.DataFrame:
    """`concept, unit, count, dropped, patients, median, q1 ... q99, below, above`.

    `count` and `median` describe the kept results. The percentiles, and the shares below and above
    the plausible range, also cover the values that the range dropped.
    """
    ranges = [(name, *entry.range) for name, entry in concepts().items() if entry.range]
    workspace.store("ranges", pd.DataFrame(ranges, columns=["concept", "low", "high"]))
    # Exact percentiles from counts of each value: unlike DuckDB's own, these can spill to disk.
    workspace.run(f"""
        CREATE OR REPLACE TABLE value_counts AS
        SELECT concept, reason, value, count(*) AS n FROM {scan(files)}
        WHERE concept IS NOT NULL AND reason IS DISTINCT FROM '{IGNORED}' GROUP BY ALL""")
    percentiles = ", ".join(
        f"{_quantile(percent / 100, 'numbers_so_far', 'numbers')} AS q{percent}"
        for percent in PERCENTILES
    )
    profile = workspace.arrow(f"""
        WITH counts AS (
            SELECT concept,
                coalesce(sum(n) FILTER (reason IS NULL), 0)::BIGINT AS count,
                coalesce(sum(n) FILTER (reason IS NOT NULL), 0)::BIGINT AS dropped,
                coalesce(sum(n) FILTER (reason = '{Fault.NOT_A_NUMBER}'), 0)::BIGINT AS texts,
                coalesce(sum(n) FILTER (is_out AND value < low), 0)::BIGINT AS below,
                coalesce(sum(n) FILTER (is_out AND value > high), 0)::BIGINT AS above
            FROM (SELECT *, reason = '{Fault.OUT_OF_RANGE}' AS is_out FROM value_counts)
            LEFT JOIN ranges USING (concept) GROUP BY concept),
        measured AS (
            SELECT concept, count(DISTINCT patient) AS patients
            FROM (SELECT DISTINCT concept, admission FROM {scan(files)} WHERE reason IS NULL)
            JOIN admission_by_text USING (admission) GROUP BY concept),
        running AS (
            SELECT concept, value, (sum(n) OVER (
                PARTITION BY concept ORDER BY value ROWS UNBOUNDED PRECEDING))::BIGINT
                AS numbers_so_far
            FROM value_counts WHERE reason IS NULL OR reason = '{Fault.OUT_OF_RANGE}'),
        spread AS (
            SELECT concept, {_quantile(0.5, "numbers_so_far - below", "count")} AS median,
                {percentiles}
            FROM running JOIN (SELECT *, count + below + above AS numbers FROM counts)
            USING (concept) GROUP BY concept)
        SELECT counts.*, coalesce(patients, 0) AS patients, spread.* EXCLUDE (concept)
        FROM counts LEFT JOIN spread USING (concept) LEFT JOIN measured USING (concept)
        ORDER BY concept""").to_pandas()
    workspace.run("DROP TABLE value_counts")
    return profile.assign(
        unit=profile["concept"].map(units).fillna("").astype("str"),
        median=profile["median"].where(profile["count"] > 0),
    )


def checked_profile(profile: pd.DataFrame, site: str, workspace: Workspace) -> pd.DataFrame:
    """Stop if most of a concept is implausible or not a number; else turn counts into shares."""
    share = workspace.settings.max_dropped_share
    outside = profile["below"] + profile["above"]
    lost = outside + profile["texts"]
    is_mostly_lost = (lost > share * (lost + profile["count"])) & (lost >= _FEWEST_TO_STOP)
    problems = []
    for row in profile[is_mostly_lost].to_dict("records"):
        entry, beyond = concept(row["concept"]), row["below"] + row["above"]
        if entry.range:
            why = f"outside {entry.range[0]:g} to {entry.range[1]:g} {entry.unit}".rstrip()
            problems.append(
                f"{entry.name}, of which {row['count']:,} values are usable, {beyond:,} are {why} "
                f"and {row['texts']:,} are not numbers"
            )
    if problems:
        raise InputError(
            f"Site {site}: most of a concept would be dropped: {'; '.join(problems)}. Name the "
            "unit in a `unit` column or in data_engineering.units, or list the concept in "
            "data_engineering.ignored_concepts."
        )
    numbers = profile["count"] + outside
    profile = profile.assign(below=profile["below"] / numbers, above=profile["above"] / numbers)
    spread = [f"q{percent}" for percent in PERCENTILES]
    counts = ["count", "dropped", "patients"]
    return profile[["concept", "unit", *counts, "median", *spread, "below", "above"]]


def _quantile(share: float, so_far: str, total: str) -> str:
    """NumPy's linear rule, as an aggregate over running counts."""
    place = f"({share}::DOUBLE * ({total} - 1))"
    low, high = (f"min(value) FILTER ({so_far} > {way}({place}))" for way in ("floor", "ceil"))
    return f"{low} + ({high} - {low}) * any_value({place} - floor({place}))"
