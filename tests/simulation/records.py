"""Views of the simulated tables that use nothing but their rows."""

import numpy as np
import pandas as pd

from equipoise.features.episodes import hours_after, merge_episodes
from equipoise.features.timeline import History
from equipoise.parameters import load_parameters


def simulation_settings(**changes):
    return load_parameters({"simulation": changes}).simulation


def since_admission(tables, rows, *columns):
    """The rows with `stay`, a position in `tables.stays`, and times in hours since it began."""
    stay = pd.Index(tables.stays["stay_id"]).get_indexer(rows["stay_id"])
    admitted = tables.stays["admitted"].to_numpy()[stay]
    return rows.assign(stay=stay, **{name: hours_after(rows[name], admitted) for name in columns})


def history(tables, concept):
    rows = tables.measurements[tables.measurements["concept"] == concept]
    rows = since_admission(tables, rows, "time", "available")
    return History(*(rows[name].to_numpy() for name in ("stay", "time", "available", "value")))


def infusions(tables):
    rows = tables.treatments[tables.treatments["treatment"] == "norepinephrine"]
    return since_admission(tables, rows, "start", "end")


def episodes(tables, gap=5):
    merged = merge_episodes(infusions(tables), gap)
    return merged.assign(length=lengths(tables)[merged["stay"]])


def lengths(tables):
    return hours_after(tables.stays["discharged"], tables.stays["admitted"]).to_numpy()


def first_starts(tables):
    """Hours to the first norepinephrine for each stay; infinite if there is none."""
    first = infusions(tables).groupby("stay")["start"].min()
    return first.reindex(range(len(tables.stays)), fill_value=np.inf).to_numpy()
