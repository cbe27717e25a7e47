"""What the studies say about the derived concepts."""

from collections.abc import Iterable

import ibis
import numpy as np
import pandas as pd

from equipoise.features.apache import FIRST_DAY
from equipoise.features.timeline import Statistic, histories
from equipoise.sources.dictionary import concept

SEVERITY: dict[str, Statistic] = {"sofa": "max", "aki_stage": "max", "pf_ratio": "min"}


def first_day_extremes(
    stays: pd.DataFrame, measurements: ibis.Table, sides: dict[str, Statistic]
) -> dict[str, pd.Series]:
    """Rows for Table 1, which leaves out those that nobody has."""
    keys, end = stays["stay"].to_numpy(), np.full(len(stays), FIRST_DAY)
    return {
        extreme_title(name, side): pd.Series(
            history.window(keys, end, FIRST_DAY, side), stays.index
        )
        for name, history in histories(measurements, stays, list(sides))
        for side in [sides[name]]
    }


def extreme_title(name: str, side: Statistic) -> str:
    return f"{concept(name).title}, {'highest' if side == 'max' else 'lowest'} in first 24 h"


def describe_derived(names: Iterable[str]) -> str:
    """The methods' sentences on the derived concepts among these; empty if there are none."""
    derived = [concept(name) for name in dict.fromkeys(names) if concept(name).is_derived]
    definitions = {
        "pf": "The PaO2/FiO2 ratio used the last FiO2 of the 4 hours before each gas.",
        "aki": "The AKI stage was KDIGO’s, by creatinine against the lowest of the past 48 hours "
        "and 7 days, by fully charted urine and by dialysis.",
        "sofa": "SOFA was scored hourly from the worst of the past 24 hours, and a part that was "
        "not observed added nothing. A GCS whose voice was lost to a tube was not scored.",
    }
    sentences = [definitions[entry.name.partition("_")[0]] for entry in derived]
    sentences += [
        f"{entry.label} was scored without that treatment’s records, so that the study "
        "never gets its own treatment back."
        for entry in derived
        if "_without_" in entry.name
    ]
    return " ".join(dict.fromkeys(sentences))
