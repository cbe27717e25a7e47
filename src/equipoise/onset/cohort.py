"""Who is at risk, until when, and who starts the treatment."""

import ibis
import numpy as np
import pandas as pd

from equipoise.cohorts.flow import Flow
from equipoise.errors import InputError
from equipoise.features.episodes import hours_after, treatment_records
from equipoise.onset.overlap import populations
from equipoise.onset.settings import CohortSettings

_COLUMNS = [
    *("site", "source", "population", "stay", "patient", "admitted", "age", "sex", "ethnicity"),
    *("died", "length", "followed", "end", "case"),
]
_CUTS_NOTHING = {
    *("site", "stay", "stay_id", "admission", "admission_id", "patient", "patient_id", "person"),
    *("admitted", "discharged", "follow_up", "comfort_care", "died", "death_time"),
    *("spell", "dated", "still_admitted", "deaths_known_until"),
}


def select_cohort(
    stays: pd.DataFrame,
    treatments: ibis.Table,
    site_notes: pd.DataFrame,
    treatment: str,
    settings: CohortSettings,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The cohort with one row per stay, and its flow. `site_notes` has `site` and `format`.

    In hours since admission, `followed` is where discharge, the end of records or a comfort-care
    order stops follow-up, and `end` is that or, for a `case`, the onset. `modelled` marks the
    stays of sites with enough cases.
    """
    given = treatment_records(treatments, stays, treatment)
    onset = stays["stay"].map(given.records.groupby("stay")["start"].min()).astype(float)
    length = hours_after(stays["discharged"], stays["admitted"])
    recorded = stays["follow_up"] + settings.silence
    alive = hours_after(stays.get("death_time", np.nan), stays["admitted"])
    limits = pd.concat([length, recorded, alive, stays["comfort_care"]], axis=1).astype(float)
    followed = limits.min(axis=1)
    rows = stays.assign(
        source=stays["site"],
        population=populations(stays["site"], site_notes, settings.overlapping_sites),
        patient=stays["person"],
        cut=_cuts(stays, settings.split_by),
        age=stays["age"].astype(float),
        ethnicity=stays.get("ethnicity"),
        setting=stays.get("setting"),
        died=stays["died"].astype("boolean"),
        length=length,
        followed=followed,
        end=np.fmin(onset, followed),
        onset=onset,
        case=onset <= followed,
    )

    flow, washout = Flow(rows, "All stays"), settings.washout
    rows = flow.exclude(~rows["stay"].isin(given.recorded_stays), f"No {treatment} records kept")
    rows = flow.exclude(
        ~(rows["age"] >= settings.min_age), f"Younger than {settings.min_age:g}, or age unknown"
    )
    rows = flow.exclude(
        ~rows["length"].between(settings.min_hours, settings.max_hours),
        f"Stay not between {settings.min_hours:g} and {settings.max_hours:g} hours",
    )
    rows = flow.exclude(rows["onset"] <= washout, f"Onset in the first {washout:g} hours")
    rows = flow.exclude(
        rows["followed"] < washout, f"Records end, or comfort care begins, before hour {washout:g}"
    )
    if settings.untreated_deaths == "exclude":
        rows = flow.exclude(rows["died"].fillna(False) & ~rows["case"], "Died without onset")
    if settings.split_by is not None:
        # The name of a very small group could itself identify someone.
        group_size = rows.groupby("cut")["patient"].transform("nunique")
        rows = flow.exclude(
            ~(group_size >= settings.min_cases),
            f"No {settings.split_by}, or one with fewer than {settings.min_cases} patients",
        )

    cuts = _by_setting(rows, settings.min_cases)
    if cuts.isna().any():
        reason = f"In the site’s other setting (ward or ICU), with under {settings.min_cases} cases"
        rows = flow.exclude(cuts.isna(), reason)

    cohort = rows.assign(site=cuts.dropna())[_COLUMNS].sort_values(["site", "stay"])
    outcomes = cohort.groupby("site")["case"]
    cohort["modelled"] = outcomes.transform("sum") >= settings.min_cases
    return cohort.reset_index(drop=True), flow.table()


def _by_setting(rows: pd.DataFrame, min_cases: int) -> pd.Series:
    """Each stay's site, with wards apart from ICUs; missing where its setting has too few cases.

    Pooled, a model would score well just by telling the two apart from how often they measure.
    The setting with the most cases keeps the site's name.
    """
    sizes = rows.groupby(["cut", "setting"])["case"].agg(["sum", "size"])
    others = sizes.sort_values(["sum", "size"], ascending=False).groupby("cut").tail(-1)
    cuts = rows["cut"].copy()
    for (cut, setting), cases in others["sum"].items():
        own = (rows["cut"] == cut) & (rows["setting"] == setting)
        cuts[own] = f"{cut}: {setting}" if cases >= min_cases else None
    return cuts


def _cuts(stays: pd.DataFrame, column: str | None) -> pd.Series:
    """Each stay's site after cutting. A source without the column stays whole."""
    if column is None:
        return stays["site"]
    options = sorted(set(stays.columns) - _CUTS_NOTHING)
    if column not in options:
        raise InputError(
            f"Parameter onset_generalization.cohort.split_by: {column!r} is not one of the "
            f"stays' columns that can cut a source ({', '.join(options)})."
        )
    values = stays[column].convert_dtypes().astype("string")
    names = values if stays["site"].nunique() == 1 else stays["site"] + ": " + values
    has_column = values.notna().groupby(stays["site"]).transform("any")
    return names.where(has_column, stays["site"]).astype("str")
