"""Exhibits that blank themselves, until every study has its summaries."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import pandas as pd

from equipoise.report.flow_diagram import draw_flow

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Exhibit:
    """An aggregate table, saved as `<name>.csv`, and optionally the figure drawn from it."""

    name: str
    title: str
    caption: str
    """How to read it."""
    table: pd.DataFrame
    counts: Mapping[str, Sequence[str]]
    """Each column that counts a subgroup's patients, with the columns that would reveal it.

    Where the count is below `min_count` and not 0, they are all blanked before the table is
    saved or drawn.
    """
    draw: "Callable[[pd.DataFrame], Figure] | None" = None
    view: Callable[[pd.DataFrame], pd.DataFrame] | None = None
    """Cuts and formats the table for the page. Without it, a figure's table is not shown."""

    def shareable(self, min_count: int) -> pd.DataFrame:
        """The table with small subgroups blanked."""
        shared = self.table.reset_index(drop=True)
        counts = shared[list(self.counts)].astype(float)
        for column, revealing in self.counts.items():
            small = (counts[column] > 0) & (counts[column] < min_count)
            for name in (column, *revealing):
                values = shared[name]
                if pd.api.types.is_integer_dtype(values) or pd.api.types.is_bool_dtype(values):
                    values = values.convert_dtypes()
                shared[name] = values.mask(small)
        return shared


def flow_exhibit(flow: pd.DataFrame, unit: str = "stays") -> Exhibit:
    """The exhibit for a table from `features.flow.Flow`. Its totals stay exact."""
    return Exhibit(
        name="flow",
        title="Cohort flow",
        caption=(
            f"Read each site's column downward. Boxes give the {unit} that remain, and the number "
            "beside each arrow is how many the reason on the left removed."
        ),
        table=flow.drop(columns="_excluded_patients"),
        counts={},
        draw=partial(draw_flow, unit=unit),
    )
