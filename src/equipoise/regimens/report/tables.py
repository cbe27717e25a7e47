"""Puts together what the summaries give only once."""

import pandas as pd

from equipoise.disclosure.summary import Shared
from equipoise.regimens.summaries.sizes import GROUP


def with_groups(table: pd.DataFrame, sizes: Shared, *columns: str, **renamed: str) -> pd.DataFrame:
    """Adds each row's `label`, and further columns of the groups."""
    groups = sizes["groups"].assign(**{new: sizes["groups"][old] for new, old in renamed.items()})
    table = table.merge(groups[[*GROUP, "label", *columns, *renamed]], how="left", on=GROUP)
    label = table.pop("label")
    table.insert(list(table).index("group") + 1, "label", label)
    return table


def with_q(table: pd.DataFrame) -> pd.DataFrame:
    """A q is blank with its own p, and with the p that it comes from."""
    q = (table["q_from"].map(table["p"]) * table["q_times"]).where(table["p"].notna())
    table = table.drop(columns=["q_from", "q_times"])
    table.insert(list(table).index("p") + 1, "q", q.astype(float))
    return table


def rows_where(table: pd.DataFrame, flag: str) -> pd.DataFrame:
    """A blank flag counts as no."""
    return table[table[flag].fillna(False).astype(bool)]
