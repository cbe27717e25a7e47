"""Admissions and stays: checked, given integer keys, and put on each patient's clock."""

from collections.abc import Sequence
from dataclasses import dataclass

import ibis
import numpy as np
import pandas as pd

from equipoise.errors import InputError
from equipoise.sources.contract import Records
from equipoise.sources.engines.failures import reading
from equipoise.sources.expressions import age
from equipoise.sources.harmonise.cells import Clock, text
from equipoise.sources.harmonise.tally import Fault, Tally
from equipoise.sources.harmonise.workspace import Workspace

ADMISSION_COLUMNS = [
    *("admission", "patient", "site", "patient_id", "admission_id", "admitted", "discharged"),
    *("age", "sex", "died", "death_time"),
]
OWN_STAY_COLUMNS = ["stay", "stay_id", "follow_up", "comfort_care", "records_infusions", "setting"]

_TIMES = ["admitted", "discharged", "death_time"]
_IDS = ["patient_id", "admission_id", "stay_id"]
_MADE_HERE = {"site", "stay", "admission", "patient", "person", "follow_up", "comfort_care"}
_OLDEST = 125
_SEXES = {"F": ["f", "female", "w", "woman"], "M": ["m", "male", "man"]}
_YES_NO = {
    True: ["1", "1.0", "true", "t", "yes", "y", "expired", "dead", "died", "deceased"],
    False: ["0", "0.0", "false", "f", "no", "n", "alive", "survived"],
}


@dataclass(frozen=True)
class Population:
    admissions: pd.DataFrame
    stays: pd.DataFrame
    origins: pd.Series
    """Each patient's hour 0 in the clock's ticks, by `patient`."""
    clock: Clock


@dataclass(frozen=True)
class FirstKeys:
    """Where this site's keys start, so that they are unique across sites."""

    patient: int = 0
    admission: int = 0
    stay: int = 0


def read_population(
    records: Records, site: str, first: FirstKeys, workspace: Workspace
) -> Population:
    tally, table = workspace.tally, records.stays_table
    clock = Clock(not records.stays["admitted"].type().is_numeric())
    stays = _load(records.stays, table, "stay_id", clock, workspace)
    stays = _drop(stays, stays["discharged"] < stays["admitted"], table, Fault.BACKWARDS, tally)
    _finish(stays, table, tally)
    longest = workspace.settings.max_stay_days
    too_long = (stays["discharged"] - stays["admitted"] > longest * 24 * clock.ticks_per_hour).sum()
    if too_long:
        raise InputError(
            f"{tally.origin(table)}: {too_long:,} stays last longer than "
            f"data_engineering.max_stay_days ({longest:g}). Check `admitted` and `discharged`."
        )
    prefix = "stay " if stays["admission_id"].notna().any() else ""
    stays["admission_id"] = stays["admission_id"].fillna(prefix + stays["stay_id"])
    admissions = _admissions(records, stays, clock, workspace)

    admissions = admissions.sort_values(["patient_id", "admitted", "admission_id"])
    admissions = admissions.reset_index(drop=True).assign(
        site=site,
        admission=lambda rows: first.admission + np.arange(len(rows)),
        patient=lambda rows: first.patient + pd.factorize(rows["patient_id"])[0],
    )
    stays = _with_admission_columns(stays, admissions)
    stays = stays.sort_values(["admission", "admitted", "stay_id"], ignore_index=True)
    stays["stay"] = first.stay + np.arange(len(stays))
    # Real dates go no further than this: a patient's clock starts at their first admission.
    origins = admissions.groupby("patient")["admitted"].min() * clock.has_timestamps
    for rows in (admissions, stays):
        since = rows[_TIMES].sub(rows["patient"].map(origins), axis=0)
        rows[_TIMES] = since / clock.ticks_per_hour
    return Population(admissions, stays, origins, clock)


def _admissions(
    records: Records, stays: pd.DataFrame, clock: Clock, workspace: Workspace
) -> pd.DataFrame:
    """The source's own, widened to hold their stays, and one for each group of other stays."""
    tally, table = workspace.tally, records.admissions_table
    groups = stays.sort_values(["admitted", "stay_id"]).groupby("admission_id")
    made = groups.first().drop(columns=["stay_id", "setting", "records_infusions"])
    made = made.assign(discharged=groups["discharged"].max(), died=groups["died"].max())
    owners = stays[["admission_id", "patient_id"]]
    if records.admissions is not None:
        given = _load(records.admissions, table, "admission_id", clock, workspace)
        owners = pd.concat([owners, given[["admission_id", "patient_id"]]])
        given = given.drop(columns=["stay_id", "setting", "records_infusions"])
        given = given.set_index("admission_id")
        spans = made.reindex(given.index)
        given["admitted"] = np.fmin(given["admitted"], spans["admitted"])
        given["discharged"] = np.fmax(given["discharged"], spans["discharged"])
        given = given.fillna(dict(spans[["age", "sex", "died", "death_time"]]))
        backwards = given["discharged"] < given["admitted"]
        given = _drop(given, backwards, table, Fault.BACKWARDS, tally)
        _finish(given, table, tally)
        others = made.loc[~made.index.isin(given.index), made.columns.intersection(given.columns)]
        made = pd.concat([given, others]) if len(others) else given
    shared = owners.drop_duplicates()["admission_id"].duplicated().sum()
    if shared:
        raise InputError(
            f"{tally.origin(records.stays_table)}: {shared:,} values of admission_id belong to "
            "more than one patient_id. Each must be unique within the site."
        )
    if made["died"].isna().all() and made["death_time"].notna().any():
        made["died"] = made["died"].fillna(made["death_time"] <= made["discharged"])
    return made.reset_index()


def _with_admission_columns(stays: pd.DataFrame, admissions: pd.DataFrame) -> pd.DataFrame:
    parents = admissions.set_index("admission_id").loc[stays["admission_id"]]
    parents.index = stays.index
    inherited = [*parents.columns.difference(stays.columns), "died", "death_time"]
    stays = stays.fillna(dict(parents[["age", "sex"]]))
    return pd.concat([stays.drop(columns=["died", "death_time"]), parents[inherited]], axis=1)


def _load(
    rows: ibis.Table, table: str, key: str, clock: Clock, workspace: Workspace
) -> pd.DataFrame:
    tally, origin = workspace.tally, workspace.tally.origin(table)
    with reading(origin):
        rows = workspace.local(rows, table)
        texts = [*_IDS, "sex", "died", "setting", "records_infusions"]
        columns = {name: text(rows, name) for name in texts}
        columns |= {name: clock.ticks(rows, name, origin) for name in _TIMES}
        columns["age"] = age(text(rows, "age"))
        columns |= {
            f"source_{name}" if name in _MADE_HERE else name: _attribute(rows, name)
            for name in rows.columns
            if name not in columns and name != "dropped"
        }
        selected = rows.select(**columns, _age=text(rows, "age"), _why=text(rows, "dropped"))
        frame = workspace.arrow(str(workspace.duckdb.compile(selected))).to_pandas()
    if frame.empty:
        raise InputError(f"{origin} has no rows.")
    for why, count in frame["_why"].value_counts().items():
        tally.add(table, why, count)
    frame = frame[frame.pop("_why").isna()]
    labels = frame.select_dtypes("str").columns.difference([*_IDS, "_age"])
    frame = frame.assign(**{name: _one_spelling(frame[name]) for name in labels})
    frame = _drop(frame, frame[["patient_id", key]].isna().any(axis=1), table, Fault.NO_ID, tally)
    frame = _drop(frame, frame.duplicated(), table, "exact copy of another row", tally)
    if repeated := frame[key].duplicated().sum():
        raise InputError(f"{origin}: {repeated:,} rows repeat a {key} with other contents.")
    no_time = frame[["admitted", "discharged"]].isna().any(axis=1)
    return _read_cells(_drop(frame, no_time, table, Fault.NO_TIME, tally), table, tally)


def _one_spelling(labels: pd.Series) -> pd.Series:
    """`Medicare` and `MEDICARE` are one group, under the commoner of the two."""
    counts = labels.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    spellings = counts.index.to_series()
    keys = spellings.str.normalize("NFKC").str.casefold().str.split().str.join(" ")
    if keys.is_unique:
        return labels
    return labels.map(spellings.groupby(keys).transform("first")).astype("str")


def _read_cells(frame: pd.DataFrame, table: str, tally: Tally) -> pd.DataFrame:
    """A cell that cannot be read becomes missing, and is counted."""
    written = {"age": frame["_age"], "sex": frame["sex"], "died": frame["died"]}
    frame = frame.drop(columns="_age").assign(
        age=frame["age"].where(frame["age"].between(0, _OLDEST)),
        sex=_decode(frame["sex"], _SEXES).astype("str"),
        died=_decode(frame["died"], _YES_NO).astype("boolean"),
        records_infusions=_decode(frame["records_infusions"], _YES_NO).astype("boolean"),
        setting=_decode(frame["setting"], {"icu": ["icu"], "ward": ["ward"]}).astype("str"),
    )
    expected = {"age": f"a number from 0 to {_OLDEST}", "sex": "F or M", "died": "yes or no"}
    for name, cells in written.items():
        unread = (cells.notna() & frame[name].isna()).sum()
        tally.remark(table, f"kept without its {name}, which is not {expected[name]}", unread)
        problem = f"{tally.origin(table)}: most of column {name} is not {expected[name]}."
        tally.refuse_if_mostly(unread, len(frame), problem)
    return frame


def _attribute(rows: ibis.Table, name: str) -> ibis.Value:
    kind = rows[name].type()
    if name in ("hospital", "period") or not (kind.is_numeric() or kind.is_boolean()):
        return text(rows, name)
    return rows[name].cast("float64")


def _decode(
    cells: pd.Series, spellings: "dict[str, list[str]] | dict[bool, list[str]]"
) -> pd.Series:
    meanings = {word: meaning for meaning, words in spellings.items() for word in words}
    return cells.astype("str").str.lower().map(meanings)


def _drop(
    rows: pd.DataFrame, unwanted: pd.Series, table: str, reason: str, tally: Tally
) -> pd.DataFrame:
    tally.add(table, reason, unwanted.sum())
    return rows[~unwanted]


def _finish(rows: pd.DataFrame, table: str, tally: Tally) -> None:
    tally.add(table, None, len(rows))
    tally.check(table)
    if rows.empty:
        raise InputError(f"No row of {tally.origin(table)} is a usable stay or admission.")


def combine(frames: Sequence[pd.DataFrame], leading: Sequence[str]) -> pd.DataFrame:
    """All sites' rows. An attribute is text everywhere if it is text at any site."""
    attributes = sorted({name for frame in frames for name in frame.columns} - set(leading))
    texts = {name for frame in frames for name in frame.select_dtypes("str").columns}
    aligned = []
    for frame in frames:
        frame = frame.reindex(columns=[*leading, *attributes])
        for name in texts.intersection(attributes):
            if frame[name].dtype != "str":
                frame[name] = frame[name].astype("str").str.removesuffix(".0")
        aligned.append(frame)
    return pd.concat(aligned, ignore_index=True)
