"""Hospital spells: where admissions end, which ones continue each other, and how they turn out."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from equipoise.sources.contract import Records
from equipoise.sources.harmonise.deaths import died_in_spell, times_of_death
from equipoise.sources.harmonise.stay_rows import PLACEHOLDER_HOURS
from equipoise.sources.harmonise.stays import OF_SPELL, Population
from equipoise.sources.harmonise.workspace import Workspace, scan

_TRANSFER_HOURS = 6
_NAMED_TRANSFER_HOURS = 24  # where the source says that the patient left for another hospital
_WORKING = ["_open", "_transferred", "_endless", "_ends_on_date"]


def settle(
    population: Population,
    records: Records,
    measurements: Sequence[Path],
    treatments: Sequence[Path],
    workspace: Workspace,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The admissions and the stays, each with an end and with the columns `OF_SPELL`."""
    rows, stays, deaths = population.admissions, population.stays, population.deaths
    if rows["_endless"].any() or stays["_endless"].any():
        last = workspace.arrow(f"""
            SELECT admission, stay, max(time) AS time FROM (
                SELECT admission, stay, time FROM {scan(measurements)} WHERE reason IS NULL
                UNION ALL
                SELECT admission, stay, if(
                    kind = 'given' AND "end" < start + {PLACEHOLDER_HOURS}, "end", start)
                FROM {scan(treatments)} WHERE reason IS NULL AND is_far IS NOT TRUE)
            GROUP BY ALL""").to_pandas()
        stays = _ended(stays, "stay", last)
        ends = stays[["admission", "discharged"]].rename(columns={"discharged": "time"})
        rows = _ended(rows, "admission", pd.concat([last, ends]))

    life = "patient" if rows["dated"].all() else "admission"
    rows = rows.assign(life=rows[life])
    rows["spell"] = _spells(rows)
    if life == "admission":
        deaths = deaths.merge(rows[["admission_id", "admission"]])
    table = records.stays_table if records.admissions is None else records.admissions_table
    remark = partial(workspace.tally.remark, table)
    rows["death_time"] = times_of_death(rows, deaths.assign(life=deaths[life]), remark)
    lists_all = len(deaths) > 0 and (records.deaths is not None or rows["died"].isna().all())
    are_stays = "admission_id" not in records.stays.columns
    rows["died"] = died_in_spell(rows, bool(lists_all), are_stays, remark)
    is_last = rows["spell"] == rows.groupby("life")["spell"].transform("max")
    is_open = (rows["_open"] | rows["_endless"]).groupby(rows["spell"]).transform("any")
    rows["still_admitted"] = is_open & is_last & rows["died"].isna()
    left = rows.groupby("life")["discharged"].transform("max")
    # MIMIC-IV 1.0, unlike later releases, knows of no death after discharge.
    days = records.deaths_followed_days * (rows["death_time"] > left + 24).any()
    rows["deaths_known_until"] = left + 24 * days * ~rows["still_admitted"]

    shared = rows.set_index("admission")[OF_SPELL]
    stays = stays.drop(columns=[*OF_SPELL, *_WORKING], errors="ignore").join(shared, on="admission")
    return rows.drop(columns=[*_WORKING, "life"]), stays


def _ended(rows: pd.DataFrame, key: str, events: pd.DataFrame) -> pd.DataFrame:
    """A row without an end lasts until its last record."""
    last = rows[key].map(events.groupby(key)["time"].max()).astype(float)
    end = np.minimum(np.fmax(last, rows["admitted"]), rows["discharged"])
    return rows.assign(discharged=end.where(rows["_endless"], rows["discharged"]))


def _spells(rows: pd.DataFrame) -> pd.Series:
    """The key of the first of the admissions that nest, overlap or follow each other at once."""
    hours = np.where(rows["_transferred"], _NAMED_TRANSFER_HOURS, _TRANSFER_HOURS)
    reach = (rows["discharged"] + hours).groupby(rows["life"]).cummax()
    continues = rows["admitted"] <= reach.groupby(rows["life"]).shift()
    return rows["admission"].mask(continues).ffill().astype("int64")
