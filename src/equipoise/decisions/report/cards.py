"""The regions' cards, and what they add up to."""

from functools import partial
from typing import Any

import pandas as pd

from equipoise.decisions import verdicts
from equipoise.decisions.settings import AuditSettings, Representation
from equipoise.decisions.summaries.cards import NO_REGION, ROUGH
from equipoise.disclosure.summary import Shared
from equipoise.errors import TooFewDataError
from equipoise.report.formats import intervals, numbers, percent, records
from equipoise.report.plots import as_percent, dots_and_intervals, name_rows
from equipoise.report.section import Exhibit, ReportContext, Section
from equipoise.report.sentences import write_section
from equipoise.report.style import Figure, panels
from equipoise.representation.labels import IN_SENTENCE, treatment_label

_MOST_DRAWN = 12


def cards_section(
    shared: Shared,
    first: Representation,
    audit: AuditSettings,
    treatment: str,
    window: int,
    context: ReportContext,
) -> Section:
    if not shared.tables:
        raise TooFewDataError("There are 0 decision points, so there is no region to describe.")
    exhibits: list[Exhibit] = []
    metrics = {}
    for name in dict.fromkeys([first, *IN_SENTENCE]):
        own, sites = (_shown(shared[table], name) for table in ("cards", "sites"))
        regions = own.dropna(subset="region")
        unexplained = regions["verdict"] == verdicts.UNEXPLAINED
        metrics[f"decisions/{name}/regions"] = regions["region"].nunique()
        metrics[f"decisions/{name}/unexplained_regions"] = unexplained.sum()
        draw = None if exhibits else partial(_draw_sites, context=context)
        if len(own):
            exhibits.append(Exhibit(f"{name}_region_cards", own, view=_cards))
        if len(own) and len(context.sites) > 1:
            exhibits.append(Exhibit(f"{name}_region_sites", sites, draw, None if draw else _sites))
    leading = exhibits[0].table
    by_decision = leading.groupby("decision")
    values = {
        "audit": audit,
        "treatment": treatment_label(treatment),
        "window": window,
        "names": IN_SENTENCE,
        "verdicts": verdicts,
        "headlines": [_headline(own) for _, own in by_decision if own["patients"].count()],
        "unsettled": (leading.dropna(subset="region")["verdict"] == verdicts.UNSETTLED).sum(),
    }
    return write_section(__name__, context, exhibits, values, metrics=metrics)


def _shown(table: pd.DataFrame, representation: str) -> pd.DataFrame:
    """A representation's cards, with the rough share wherever the exact one is blank."""
    has_card = (table["region"] != NO_REGION).fillna(True)
    own = table[(table["representation"] == representation) & has_card]
    filled = {name: own[name].fillna(own[rough]) for rough, name in ROUGH.items()}
    step = own["rounded_to"].where(own["share"].isna())
    return own.assign(**filled, rounded_to=step).drop(columns=["representation", *ROUGH])


def _headline(cards: pd.DataFrame) -> dict[str, Any]:
    """The decision's largest region of unexplained variation, or else its largest card."""
    ranked = cards.assign(
        whole=cards["region"].isna(), other=cards["verdict"] != verdicts.UNEXPLAINED
    )
    # Regions are numbered by size, which serves if their hours are blank.
    ranked["smaller"] = cards["region"] if cards["hours"].hasnans else -cards["hours"]
    card = records(ranked.dropna(subset="patients").sort_values(["other", "whole", "smaller"]))[0]
    better = "state_auroc" if card["state_auroc"] > card["hindsight_auroc"] else "hindsight_auroc"
    return card | {"regions": cards["region"].count(), "better": better}


def _names(table: pd.DataFrame) -> pd.Series:
    regions = ("region " + numbers(table["region"])).mask(
        table["region"].isna(), "all decision points"
    )
    return table["decision"].str.capitalize() + ": " + regions


def _treated(table: pd.DataFrame) -> pd.Series:
    shares = intervals(table, "share", percent)
    return shares.where(table["rounded_to"].isna(), "about " + shares)


def _cards(table: pd.DataFrame) -> pd.DataFrame:
    precision, recall = (numbers(table[f"rule_{name}"], ".0%") for name in ("precision", "recall"))
    return pd.DataFrame(
        {
            "Region": _names(table),
            "Rule": table["rule"],
            "Fit": (precision + ", " + recall).where((precision != "") & (recall != "")),
            "Patients": table["patients"],
            "Hours": table["hours"],
            "Treated": _treated(table),
            "AUROC, state": intervals(table, "state_auroc"),
            "AUROC, hindsight": intervals(table, "hindsight_auroc"),
            "Verdict": numbers(table["verdict"]).str.capitalize(),
        }
    )


def _sites(table: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Region": _names(table),
            "Site": table["site"],
            "Patients": table["patients"],
            "Treated (95% CI)": _treated(table),
        }
    )


def _draw_sites(table: pd.DataFrame, context: ReportContext) -> Figure:
    table = table.assign(card=_names(table))
    sizes = table.groupby("card", sort=False)["hours"].sum().astype(float)
    cards = sizes.index[sizes.rank(method="first", ascending=False) <= _MOST_DRAWN]
    sites = sorted(table["site"].unique())
    colors = [context.site_colors(sites)[site] for site in sites]
    columns = 2 if len(cards) == 4 else 3
    figure, axes = panels(len(cards), columns, height=0.95 + 0.24 * len(sites), sharey=True)
    for axis, card in zip(axes, cards, strict=True):
        own = table[table["card"] == card].set_index("site").reindex(sites)
        exact = own["rounded_to"].isna()
        dots_and_intervals(axis, own, "share", color=colors, filled=exact, blank="not shown")
        name_rows(axis, sites, 24, 1)
        as_percent(axis)
        verb = "Started" if card.startswith("Starting") else "Continued"
        axis.set(title=card, xlim=(0, 1), xlabel=f"{verb} (share of hours)")
    return figure
