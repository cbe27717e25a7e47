"""What each group is called: the treatments that most of its admissions share."""

from collections import Counter

import numpy as np
import pandas as pd

from equipoise.regimens.naming import UNCERTAIN, UNTREATED, Label, label
from equipoise.regimens.settings import LabelSettings
from equipoise.regimens.tree import Tree
from equipoise.regimens.vectors import Treatments

_DOSE_RATIO = 4 / 3


def label_groups(tree: Tree, treatments: Treatments, settings: LabelSettings) -> pd.DataFrame:
    """Every group of every level: `level, group, label, core, uncertain, admissions, patients`."""
    finest = tree.groups(tree.max_level)
    first_rows = np.unique(finest, return_index=True)[1]
    dosed = np.isfinite(treatments.doses)
    columns = {
        "given": np.column_stack([treatments.given, ~treatments.given.any(axis=1)]),
        "log_dose": np.log(np.where(dosed, treatments.doses, 1)),
        "dosed": dosed,
    }
    # Coarser groups are unions of the finest, so the admissions are summed only once.
    totals = {
        name: pd.DataFrame(values).groupby(finest).sum().rename(columns=dict(enumerate(names)))
        for name, values in columns.items()
        for names in [[*treatments.names, UNTREATED]]
    }
    levels = []
    for level in range(2, tree.max_level + 1):
        groups = tree.groups(level)
        sums = {name: total.groupby(groups[first_rows]).sum() for name, total in totals.items()}
        table = pd.Series(treatments.patients).groupby(groups).agg(["size", "nunique"])
        table = table.set_axis(["admissions", "patients"], axis=1).rename_axis("group")
        shares = sums["given"].div(table["admissions"], axis=0).to_dict("records")
        labels = [_label_group(row, treatments.nonspecific, settings) for row in shares]
        table = table.assign(
            level=level,
            label=_tell_apart(labels, sums["log_dose"] / sums["dosed"]),
            core=[entry.core for entry in labels],
            uncertain=[entry.text == UNCERTAIN for entry in labels],
        )
        levels.append(table.reset_index())
    return pd.concat(levels, ignore_index=True)


def _label_group(
    shares: dict[str, float], nonspecific: frozenset[str], settings: LabelSettings
) -> Label:
    if shares.pop(UNTREATED) >= settings.share:
        return Label(UNTREATED, frozenset())
    found = label(shares, settings)
    return Label(UNCERTAIN, frozenset()) if found.core <= nonspecific else found


def _tell_apart(labels: list[Label], log_doses: pd.DataFrame) -> list[str]:
    """Groups with one label differ in dose, or else are numbered."""
    largest: dict[str, int] = {}
    texts: list[str] = []
    uses: Counter[str] = Counter()
    for row, entry in enumerate(labels):
        text, first = entry.text, largest.setdefault(entry.text, row)
        if first != row and entry.core:
            doses = log_doses[sorted(entry.core)]
            shift = (doses.iloc[row] - doses.iloc[first]).mean()
            if abs(shift) >= np.log(_DOSE_RATIO):
                text += ", lower doses" if shift < 0 else ", higher doses"
        uses[text] += 1
        texts.append(f"{text} ({uses[text]})" if uses[text] > 1 else text)
    return texts
