"""A cohort's exclusions, each with its count and reason."""

import pandas as pd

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
        kept = self.rows.groupby("site")["patient"]
        counts = {
            "excluded": removed.groupby("site").size(),
            "remaining": kept.size(),
            "patients": kept.nunique(),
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
