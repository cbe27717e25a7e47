"""One death for each patient, which agrees with the other records."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from equipoise.sources.contract import Records
from equipoise.sources.engines.failures import reading
from equipoise.sources.harmonise.cells import Clock, text
from equipoise.sources.harmonise.stay_rows import PLACEHOLDER_HOURS
from equipoise.sources.harmonise.workspace import Workspace

TOO_EARLY_OR_LATE = "kept without a death that is a placeholder or precedes the admission"
OUTLIVED = "kept without a death that later care contradicts"
NOT_ALIVE = "kept as a death, although discharged alive after it"
NOT_IN_HOSPITAL = "kept without its outcome, since the death came long after discharge"

DAY = 86_400  # seconds
_AFTERMATH = 48  # hours in which an account may still be opened, as for an organ donor
_LATE_RECORDS = 60 * 24  # OHDSI's convention: care for longer than this disproves a death
_FEWEST_DATES = 5
_ZONE_STEP = 900  # seconds; a shared 23:59 is no zone's midnight, but the end of a day already

Remark = Callable[[str, int], None]


def recorded_deaths(
    records: Records, tables: Sequence[pd.DataFrame], clock: Clock, workspace: Workspace
) -> pd.DataFrame:
    """`patient_id, admission_id, death_time, last_seen, is_date`. The admissions come first."""
    found = [rows[["patient_id", "admission_id", "death_time"]] for rows in tables]
    if records.deaths is not None:
        origin = workspace.tally.origin(records.admissions_table)
        with reading(origin):
            rows = workspace.local(records.deaths, "deaths")
            times = {name: clock.ticks(rows, name, origin) for name in ("death_time", "last_seen")}
            rows = rows.select(patient_id=text(rows, "patient_id"), **times)
            found.append(workspace.arrow(str(workspace.duckdb.compile(rows))).to_pandas())
    deaths = pd.concat(found).reindex(columns=[*found[0].columns, "last_seen"])
    deaths = deaths.dropna(subset="death_time").drop_duplicates(ignore_index=True)
    if not clock.has_timestamps:
        return deaths.assign(is_date=False)
    return deaths.assign(is_date=_are_dates(deaths, tables[0], workspace.settings.plain.time_zone))


def _are_dates(deaths: pd.DataFrame, admissions: pd.DataFrame, zone: str | None) -> pd.Series:
    """A date is written as midnight. In times that were moved to UTC, that is another hour.

    Deaths at home come from registers of dates, so the hour that many of them share shows which.
    """
    times = deaths["death_time"]
    left = deaths["patient_id"].map(admissions.groupby("patient_id")["discharged"].max())
    at_home = times[times > left.astype(float) + DAY].drop_duplicates()
    shared = (at_home[at_home % _ZONE_STEP == 0] % DAY).value_counts()
    midnights = shared.index[shared >= max(_FEWEST_DATES, len(at_home) / 5)]
    is_date = (times % DAY).isin([0, *midnights])
    if zone is not None:
        local = pd.to_datetime(times.round(), unit="s", utc=True, errors="coerce")
        local = local.dt.tz_convert(zone).dt.tz_localize(None)
        is_date |= local == local.dt.normalize()
    return is_date


def times_of_death(admissions: pd.DataFrame, deaths: pd.DataFrame, remark: Remark) -> pd.Series:
    """The death of each admission's patient. Both tables have `life`: whose rows share a clock."""
    lives = admissions.sort_values("discharged").groupby("life")
    course = pd.DataFrame(
        {
            "arrived": lives["admitted"].min(),
            "returned": lives["admitted"].max(),
            "left": lives["discharged"].max(),
            "left_alive": ~lives["died"].last(skipna=False).fillna(True).astype(bool),
        }
    )
    rows = deaths.merge(course.reset_index())
    earliest, latest = rows["death_time"], rows["death_time"] + 24 * rows["is_date"]
    too_early = (latest <= rows["arrived"]) & (latest < rows["left"])
    impossible = too_early | (earliest > rows["left"] + PLACEHOLDER_HOURS)
    last_seen = np.fmax(rows["left"], rows["last_seen"])
    outlived = (rows["returned"] > latest + _AFTERMATH) | (last_seen > latest + _LATE_RECORDS)
    remark(TOO_EARLY_OR_LATE, rows.loc[impossible, "life"].nunique())
    remark(OUTLIVED, rows.loc[outlived & ~impossible, "life"].nunique())

    on_that_day = rows["left"].between(earliest, latest) & ~rows["left_alive"]
    rows = rows.assign(time=latest.mask(on_that_day, rows["left"]))[~impossible & ~outlived]
    best = rows.sort_values(["is_date", "time"]).groupby("life")["time"].first()
    return admissions["life"].map(best).astype(float)


def died_in_spell(
    admissions: pd.DataFrame, lists_all: bool, are_stays: bool, remark: Remark
) -> pd.Series:
    """Whether each admission's spell ended in death, by its own word and by `death_time`.

    If the site `lists_all` deaths, a patient without one left alive. If the admissions `are_stays`
    that nothing joins, several may rightly tell of one death, with days on a ward between them.
    """
    said, spells = admissions["died"], admissions["spell"]
    left = admissions.groupby("spell")["discharged"].transform("max")
    is_open = admissions["_open"] | admissions["_endless"]
    came_back = admissions.groupby("life")["admitted"].transform("max") - left
    delay = admissions["death_time"] - left
    flagged = said.fillna(False).astype(bool)
    dies_last = flagged.groupby(admissions["life"]).transform("last")
    outlived = flagged & (came_back > np.where(dies_last & are_stays, _LATE_RECORDS, _AFTERMATH))
    # An extract of ICU stays ends before the deaths on the ward.
    doubtful = flagged & ~outlived & (delay > _LATE_RECORDS) & ~is_open
    may_stay_on = is_open | (admissions["_ends_on_date"] & said.isna())
    is_dead = (delay <= 0) | (may_stay_on & (delay < 24)) | (flagged & ~outlived & ~doubtful)
    is_dead = is_dead.groupby(spells).transform("any")

    # Where no outcome is recorded, those known to have lived on would pass for everybody.
    lived_on = ((came_back > 0) | ((delay > 24) & ~is_open)) & (said.notna().any() or lists_all)
    is_alive = (~said.fillna(not lists_all).astype(bool) & ~is_open) | (lived_on & ~doubtful)
    last = admissions.sort_values(["discharged", "admission"]).drop_duplicates("spell", keep="last")
    is_alive = spells.map(is_alive[last.index].set_axis(last["spell"]))
    remark(OUTLIVED, outlived.sum())
    remark(NOT_IN_HOSPITAL, doubtful.sum())
    remark(NOT_ALIVE, ((delay <= 0) & ~said.fillna(True))[last.index].sum())
    return is_dead.astype("boolean").where(is_dead | is_alive)
