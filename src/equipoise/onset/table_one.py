"""The cohorts by site and outcome."""

import ibis
import numpy as np
import pandas as pd

from equipoise.features.apache import FIRST_DAY, apache_ii
from equipoise.features.timeline import Statistic, histories
from equipoise.onset.groups import hide_complements, patient_groups
from equipoise.sources.dictionary import concept

OUTCOMES = ("Onset", "No onset")
QUANTILES = {"q5": 0.05, "q25": 0.25, "median": 0.5, "q75": 0.75, "q95": 0.95}
_COLUMNS = ["site", "outcome", "variable", "level", "stays", "patients", "percent", *QUANTILES]
_FIRST_DAY_EXTREMES: dict[str, Statistic] = {"lactate": "max", "map": "min", "gcs": "min"}
_PATIENTS_FOR_TAILS = 40  # with fewer, the 5th percentile is one or two patients' value
_YES, _NO = "yes", "no"


def count_cohorts(cohort: pd.DataFrame, sources: pd.Series) -> pd.DataFrame:
    """One row per site. A source that lost all of its stays still gets one."""
    case, patient = cohort["case"], cohort["patient"]
    died = cohort["died"].fillna(False).astype(bool) & ~case
    parts = cohort.assign(
        case_patient=patient.where(case), died_untreated=died, dead_patient=patient.where(died)
    )
    table = parts.groupby("site").agg(
        stays=("stay", "size"),
        cases=("case", "sum"),
        patients=("patient", "nunique"),
        case_patients=("case_patient", "nunique"),
        died_untreated=("died_untreated", "sum"),
        died_untreated_patients=("dead_patient", "nunique"),
        modelled=("modelled", "sum"),
        deaths_known=("died", "count"),
    )
    table = table.reindex(
        sorted({*table.index, *(set(sources) - set(cohort["source"]))}), fill_value=0
    )
    table = table.astype("Int64").assign(modelled=table["modelled"] > 0)
    table.loc[table.pop("deaths_known") == 0, ["died_untreated", "died_untreated_patients"]] = pd.NA
    return table.rename_axis("site").reset_index()


def describe_cohorts(
    cohort: pd.DataFrame, measurements: ibis.Table, min_count: int
) -> pd.DataFrame:
    """The paper's Table 1, in long form: for the modelled sites, or for all if there are none."""
    stays = cohort[cohort["modelled"] | ~cohort["modelled"].any()]
    # Describing the larger outcome would give away the size of a small one.
    sizes = stays.groupby(["site", "case"])["patient"].transform("nunique")
    stays = stays[sizes.groupby(stays["site"]).transform("min") >= min_count]
    if stays.empty:
        return pd.DataFrame(columns=_COLUMNS)
    numbers = _numbers(stays, measurements)
    flags = {
        "Died in hospital": stays["died"],
        "Stay of 7 days or more": stays["length"] >= 7 * 24,
        "Lactate measured in first 24 h": numbers.filter(like="Lactate").iloc[:, 0].notna(),
    }
    categories = patient_groups(stays, [], min_count).assign(
        **{
            name: pd.Categorical(flag.map({True: _YES, False: _NO}), [_YES, _NO])
            for name, flag in flags.items()
        }
    )
    rows = []
    for (site, is_control), group in stays.groupby(["site", ~stays["case"]]):
        patients, keys = group["patient"], {"site": site, "outcome": OUTCOMES[int(is_control)]}
        rows.append(keys | {"variable": "Stays"} | _sizes(patients))
        for name, values in numbers.loc[group.index].items():
            if values.notna().any():
                row = _sizes(patients[values.notna()])
                shown = [
                    n
                    for n in QUANTILES
                    if row["patients"] >= _PATIENTS_FOR_TAILS or n not in ("q5", "q95")
                ]
                rows.append(
                    keys
                    | {"variable": name}
                    | row
                    | {n: values.quantile(QUANTILES[n]) for n in shown}
                )
        for name, levels in categories.loc[group.index].items():
            at_site = categories.loc[stays["site"] == site, name].cat.remove_unused_categories()
            if not levels.notna().any() or list(at_site.cat.categories) == ["Not recorded"]:
                continue
            for level in levels.cat.categories if name in flags else at_site.cat.categories:
                row = _sizes(patients[levels == level]) | {
                    "percent": 100 * (levels == level).sum() / levels.count()
                }
                rows.append(keys | {"variable": name, "level": level} | row)
    table = pd.DataFrame(rows).reindex(columns=_COLUMNS)
    table = hide_complements(table, _COLUMNS[:3], "patients", ["stays", "percent"], min_count)
    return table[table["level"] != _NO].replace({"level": {_YES: None}}).reset_index(drop=True)


def _numbers(stays: pd.DataFrame, measurements: ibis.Table) -> pd.DataFrame:
    numbers = {
        "Age (years)": stays["age"],
        "Length of stay (h)": stays["length"],
        "APACHE II without chronic points": apache_ii(stays, measurements),
    }
    keys, end = stays["stay"].to_numpy(), np.full(len(stays), FIRST_DAY)
    for name, history in histories(measurements, stays, list(_FIRST_DAY_EXTREMES)):
        side = _FIRST_DAY_EXTREMES[name]
        label = f"{concept(name).title}, {'highest' if side == 'max' else 'lowest'} in first 24 h"
        numbers[label] = pd.Series(history.window(keys, end, FIRST_DAY, side), stays.index)
    return pd.DataFrame(numbers)


def _sizes(patients: pd.Series) -> dict[str, float]:
    return {"stays": len(patients), "patients": patients.nunique()}
