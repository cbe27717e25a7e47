"""The regions' cards, and what they add up to."""

from functools import partial
from typing import TYPE_CHECKING

import pandas as pd

from equipoise.decisions.cards import Cards
from equipoise.decisions.settings import AuditSettings, Representation
from equipoise.decisions.verdicts import RULE, UNEXPLAINED, UNSETTLED
from equipoise.errors import TooFewDataError
from equipoise.report.legacy import Exhibit
from equipoise.report.palette import NEUTRAL
from equipoise.report.section import ReportContext, Section
from equipoise.report.style import panels, wrap
from equipoise.representation.estimates import (
    percent_column,
    percent_text,
    score_column,
    score_text,
)
from equipoise.representation.labels import REPRESENTATIONS, treatment_label

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SHARE = ["marked_hours", "share", "low", "high"]
_AUROC = [f"{kind}_{key}" for kind in ("state", "hindsight") for key in ("auroc", "low", "high")]
_MOST_DRAWN = 12


def cards_section(
    raw: Cards,
    lstm: Cards,
    first: Representation,
    audit: AuditSettings,
    treatment: str,
    window: int,
    context: ReportContext,
) -> Section:
    both = {"raw": raw, "lstm": lstm}
    found = {name: both[name] for name in (first, *both) if len(both[name].cards)}
    if not found:
        raise TooFewDataError("There are 0 decision points, so there is no region to describe.")
    exhibits, metrics, shown = [], {}, {}
    for name, cards in found.items():
        exhibits.append(_cards(name, cards.cards, audit))
        shown[name] = exhibits[-1].shareable(context.min_count).dropna(subset="patients")
        if len(context.sites) > 1:
            exhibits.append(_sites(name, cards, context, drawn=name == next(iter(found))))
    for name, cards in both.items():
        regions = cards.cards.dropna(subset="region")
        metrics[f"decisions/{name}/regions"] = regions["region"].nunique()
        unexplained = regions.get("verdict", pd.Series()) == UNEXPLAINED
        metrics[f"decisions/{name}/unexplained_regions"] = unexplained.sum()
    leading = next(iter(shown.values()))
    unsettled = (leading["verdict"] == UNSETTLED) & leading["region"].notna()
    limits = [
        f"In {unsettled.sum()} of the decision regions, held-out patients were too few to tell "
        "unexplained variation from a rule."
    ]
    return Section(
        context,
        "The regions",
        exhibits=exhibits,
        findings=[
            _finding(own, treatment_label(treatment), window)
            for _, own in leading.groupby("decision")
        ],
        limits=limits * bool(unsettled.any()),
        methods=[
            "Each region was described by a conjunction of ranges in clinical units, chosen "
            "greedily for its F1 score against other training hours of the same treatment status, "
            "and checked on held-out hours. To tell disagreement from a sharp rule that the kernel "
            "blurred, gradient-boosted trees predicted the action at held-out decision points, "
            "once from the state and once with hindsight: from the chart up to the moment of the "
            "start or stop, or up to an equally distributed moment in hours without one. A region "
            f"followed a rule if either AUROC reached {audit.rule_auroc:g}, and showed unexplained "
            "variation if both 95% intervals lay below that, with at least "
            f"{audit.min_patients} held-out patients for each action. A reason that was not "
            "recorded cannot be told from disagreement."
        ],
        metrics=metrics,
    )


def _finding(cards: pd.DataFrame, treatment: str, window: int) -> str:
    """The decision's largest region of unexplained variation, or else its largest card."""
    ranked = cards.assign(whole=cards["region"].isna(), other=cards["verdict"] != UNEXPLAINED)
    card = ranked.sort_values(["other", "whole", "hours"], ascending=[True, True, False]).iloc[0]
    count = int(cards["region"].count())
    lead = f"{card.decision.capitalize()} {treatment} treatment"
    if not count:
        lead += " has no stable regions. Over all its decision points"
    else:
        lead += f" has {count} decision region{'s' * (count > 1)}. "
        lead += "Over all its decision points" if card.whole else f"In region {card.region}"
    text = f"{lead} (roughly: {card.rule}; {card.patients:,} patients)"
    if pd.notna(card.share):
        verb = "started within" if card.decision == "starting" else "continued through"
        share = percent_text(card.share, card.low, card.high).replace("(", "(95% CI ")
        text += f", it was {verb} the next {window} h in {share} of hours."
    else:
        text += ", too few patients had the rarer action to give its share."
    kind = "state" if card[_AUROC].fillna(0).pipe(_state_is_better) else "hindsight"
    auroc = score_text(*card[[f"{kind}_{key}" for key in ("auroc", "low", "high")]])
    auroc = f"held-out AUROC {auroc}" if auroc else "few held-out patients"
    verdicts = {
        UNEXPLAINED: f"The records do not fully explain who, with {auroc} at best: "
        "this is unexplained variation.",
        RULE: f"The records explain who, with {auroc}: this is a rule, not disagreement.",
        UNSETTLED: f"Whether that is a rule or unexplained variation is not settled, with {auroc}.",
    }
    return f"{text} {verdicts[card.verdict]}"


def _state_is_better(scores: pd.Series) -> bool:
    return bool(scores["state_auroc"] > scores["hindsight_auroc"])


def card_names(table: pd.DataFrame) -> list[str]:
    return [
        f"{decision.capitalize()}: {'all decision points' if pd.isna(n) else f'region {n}'}"
        for decision, n in zip(table["decision"], table["region"], strict=True)
    ]


def _cards(name: str, cards: pd.DataFrame, audit: AuditSettings) -> Exhibit:
    def view(shown: pd.DataFrame) -> pd.DataFrame:
        fit = shown[["rule_precision", "rule_recall"]].dropna()
        return pd.DataFrame(
            {
                "Region": card_names(shown),
                "Rule": shown["rule"],
                "Fit": pd.Series([f"{p:.0%}, {r:.0%}" for p, r in fit.to_numpy()], fit.index),
                "Patients": shown["patients"],
                "Hours": shown["hours"],
                "Treated": percent_column(shown),
                "AUROC, state": score_column(shown, "state_"),
                "AUROC, hindsight": score_column(shown, "hindsight_"),
                "Verdict": shown["verdict"].str.capitalize(),
            }
        )

    return Exhibit(
        f"{name}_region_cards",
        f"Region cards, {REPRESENTATIONS[name].replace('Raw', 'raw')} representation",
        "The rule is a summary, not the region's definition. Its fit is on held-out hours: first "
        "the share of hours meeting the rule that are in the region, then the share of the region "
        "that meets it. Treated is the share of hours in which the treatment was started or, for "
        "stopping, continued. Patients who are left as they are stay in a region for longer, so "
        "changes are rarer among its hours than among its patients. The AUROCs say how well "
        "a strong classifier predicts that for held-out patients, from the state and with "
        f"hindsight of the chart up to the action; from {audit.rule_auroc:g} on, clinicians follow "
        "a rule. Unexplained variation may be disagreement, or a reason that was not recorded. "
        "Brackets hold 95% intervals.",
        cards,
        counts={
            "patients": list(cards.columns.drop(["decision", "region", "patients"])),
            "rarer_patients": _SHARE,
            "first_start_patients": ["first_start_share"],
            "held_out_patients": ["rule_precision", "rule_recall"],
            "tested_rarer_patients": _AUROC,
        },
        view=view,
    )


def _sites(name: str, cards: Cards, context: ReportContext, *, drawn: bool) -> Exhibit:
    def view(shown: pd.DataFrame) -> pd.DataFrame:
        return pd.DataFrame(
            {
                "Region": card_names(shown),
                "Site": shown["site"],
                "Patients": shown["patients"],
                "Treated (95% CI)": percent_column(shown),
            }
        )

    return Exhibit(
        f"{name}_region_sites",
        f"The share treated by site, {REPRESENTATIONS[name].replace('Raw', 'raw')} representation",
        "The share of hours in which the treatment was started or continued, with 95% intervals. "
        "Sites that differ inside one region have different habits, patients or ways of charting. "
        "A share is left out where few patients had the rarer action.",
        cards.sites,
        counts={"patients": ["hours", *_SHARE], "rarer_patients": _SHARE},
        draw=partial(_draw_sites, context=context) if drawn else None,
        view=None if drawn else view,
    )


def _draw_sites(table: pd.DataFrame, context: ReportContext) -> "Figure":
    table = table.assign(card=card_names(table))
    sizes = table.groupby("card", sort=False)["hours"].sum().astype(float)
    cards = sizes.index[sizes.rank(method="first", ascending=False) <= _MOST_DRAWN]
    sites = sorted(table["site"].unique())
    colors = context.site_colors(sites)
    columns = 2 if len(cards) == 4 else 3
    figure, axes = panels(len(cards), columns, height=0.95 + 0.24 * len(sites), sharey=True)
    for axis, card in zip(axes, cards, strict=True):
        own = table[table["card"] == card].set_index("site").reindex(sites)
        for place, (site, row) in enumerate(own.iterrows()):
            if pd.isna(row["share"]):
                axis.text(50, place, "too few patients", color=NEUTRAL, ha="center", va="center")
                continue
            axis.hlines(place, 100 * row["low"], 100 * row["high"], color=colors[str(site)])
            axis.plot(100 * row["share"], place, "o", color=colors[str(site)], clip_on=False)
        axis.set_yticks(range(len(sites)), [wrap(site, 24, 1) for site in sites])
        verb = "Started" if card.startswith("Starting") else "Continued"
        axis.set(title=card, xlim=(0, 100), ylim=(len(sites) - 0.5, -0.5))
        axis.set_xlabel(f"{verb} (% of hours)")
    return figure
