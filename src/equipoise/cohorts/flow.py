"""A cohort's exclusions, each with its count and reason."""

from collections.abc import Sequence

import pandas as pd

from equipoise.disclosure.summary import Cells, Sum, Summary, Table
from equipoise.model import Bools


class Flow:
    """Narrows a table of stays or admissions, and counts what each step removes at each site."""

    def __init__(self, rows: pd.DataFrame, description: str) -> None:
        self.rows = rows
        self._sites = sorted(rows["site"].unique())
        self._steps: list[pd.DataFrame] = []
        self._record(description, rows.iloc[:0])

    def exclude(self, unwanted: pd.Series | Bools, reason: str) -> pd.DataFrame:
        """Drop the marked rows and return the rest."""
        removed, self.rows = self.rows[unwanted], self.rows[~unwanted]
        self._record(reason, removed)
        return self.rows

    def table(self) -> pd.DataFrame:
        """One row per site and step: `site, step, reason, excluded, remaining, patients`."""
        steps = pd.concat(self._steps, ignore_index=True)
        return steps.sort_values(["site", "step"], ignore_index=True)

    def _record(self, reason: str, removed: pd.DataFrame) -> None:
        kept, lost = (rows.groupby("site")["person"] for rows in (self.rows, removed))
        counts = {
            "excluded": lost.size(),
            "remaining": kept.size(),
            "patients": kept.nunique(),
            "_excluded_patients": lost.nunique(),
        }
        columns = {
            name: count.reindex(self._sites, fill_value=0).to_numpy()
            for name, count in counts.items()
        }
        self._steps.append(
            pd.DataFrame(
                {"site": self._sites, "step": len(self._steps), "reason": reason, **columns}
            )
        )


def summarise_flow(flow: pd.DataFrame, name: str = "flow") -> Summary:
    """The first and the last count stay exact. Counts between them may hide a small exclusion."""
    table = Table(name, flow, {"_excluded_patients": ["excluded"], "patients": ["remaining"]})
    step = flow["step"]
    after = [table.cells(n, ["site", "step"], step > 0) for n in ("excluded", "remaining")]
    return Summary(
        [table],
        [Sum(after, table.cells("remaining", ["site"], step=step + 1))],
        exact=[table.cells("remaining", where=step.isin([0, step.max()]))],
    )


def cohort_sizes(
    flow: Table, columns: Sequence[str] = ("remaining", "patients"), by: Sequence[str] = ("site",)
) -> Cells:
    """Each site's last count, to tie to the other tables that give it."""
    return flow.cells(columns, by, flow.rows["step"] == flow.rows["step"].max())
