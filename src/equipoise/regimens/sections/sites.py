"""Whether the site matters for the choice of regimen."""

import pandas as pd

from equipoise.regimens.figures.sites import draw_sites
from equipoise.regimens.naming import UNCERTAIN
from equipoise.regimens.sections.wording import percent
from equipoise.report.legacy import Exhibit
from equipoise.report.section import ReportContext, Section

_REVEALING = ["admissions", "share", "adjusted_share", "low", "high", "p", "q"]


def sites_section(table: pd.DataFrame, context: ReportContext) -> Section:
    colors = context.site_colors(table["site"])
    exhibit = Exhibit(
        "site_variation",
        "Choice of regimen by site",
        "Circles are the share of admissions that would have each regimen if the site treated all "
        "the cohort's patients, with 95% intervals; crosses are the shares seen. A filled circle "
        "differs from the other sites after correction. Sites may also differ in how they record "
        "treatments, and in patients' traits that are not recorded. Small counts are left out, "
        "and with many sites only the largest regimens are drawn.",
        table,
        counts={"patients": _REVEALING, "group_patients": ["label"]},
        draw=lambda shared: draw_sites(shared, colors),
    )
    shown = exhibit.shareable(context.min_count).dropna(subset=["adjusted_share", "label"])
    differing = table.loc[table["significant"], "group"].nunique()
    groups, sites = table["group"].nunique(), table["site"].nunique()
    finding = (
        f"After allowing for patients, {differing or 'none'} of {groups} regimens differed "
        f"clearly in use between the {sites} sites"
    )
    clear = shown[shown["group"].isin(table.loc[table["significant"], "group"])]
    clear = clear[~clear["label"].str.startswith(UNCERTAIN)]
    gaps = clear.groupby("group")["adjusted_share"].agg(lambda share: share.max() - share.min())
    if gaps.max() > 0:
        widest = clear[clear["group"] == gaps.idxmax()].sort_values("adjusted_share")
        low, high = (
            f"{percent(row['adjusted_share'])} (95% CI {percent(row['low'])} to "
            f"{percent(row['high'])}) at {row['site']}"
            for row in (widest.iloc[0], widest.iloc[-1])
        )
        finding += f": {widest['label'].iloc[0]} ranged from {low} to {high}"
    return Section(
        context,
        "Sites",
        [exhibit],
        findings=[f"{finding}."],
        methods=[
            "For each regimen, a logistic regression on the site and the variables of the group's "
            "model gave the share that each site would have had with all the patients. Each site "
            "was set against the others by a score test clustered by patient, with "
            "Benjamini-Hochberg correction over regimens and sites."
        ],
        metrics={"regimens/regimens_differing_by_site": differing},
    )
