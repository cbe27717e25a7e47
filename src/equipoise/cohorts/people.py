"""Sites that may hold the same people under ids that cannot be linked."""

import pandas as pd

from equipoise.cohorts.flow import Flow

Overlaps = dict[str, frozenset[str]]
OVERLAPPING = "A larger site may hold the same people under other ids"


def overlaps(site_notes: pd.DataFrame) -> Overlaps:
    """For each site, the sites with which it may share people unseen."""
    return dict(zip(site_notes["site"], map(frozenset, site_notes["overlaps"]), strict=True))


def distinct_sites(rows: pd.DataFrame, overlapping: Overlaps, site: str = "site") -> list[str]:
    """Sites that can be counted together: of two that overlap, the one with more people."""
    sizes = rows.groupby(site)["person"].agg(["nunique", "size"])
    kept: list[str] = []
    for name in sizes.sort_values(list(sizes), ascending=False).index:
        if overlapping[name].isdisjoint(kept):
            kept.append(name)
    return kept


def exclude_overlap(flow: Flow, site_notes: pd.DataFrame) -> pd.DataFrame:
    """As a cohort's last step, so that nobody counts twice or lies on both sides of a split."""
    twice = ~flow.rows["site"].isin(distinct_sites(flow.rows, overlaps(site_notes)))
    return flow.exclude(twice, OVERLAPPING) if twice.any() else flow.rows
