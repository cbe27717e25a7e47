"""Why a model may fail elsewhere: habits of measuring, missing concepts and other units."""

import pandas as pd

from equipoise.onset.figures.habits import draw_indicator_shares, draw_rates
from equipoise.report.formats import listing
from equipoise.report.legacy import Exhibit
from equipoise.report.section import ReportContext, Section
from equipoise.sources.dictionary import concept, in_sentence


def habits_section(
    rates: pd.DataFrame, shares: pd.DataFrame, suspects: pd.DataFrame, context: ReportContext
) -> Section:
    shares_exhibit = Exhibit(
        name="indicator_shares",
        title="What is measured before an onset",
        caption=(
            "How often each indicator is on among cases and among controls, at the headline "
            "horizon. A row that is red at one site and pale or blue at another is a local "
            "habit: a model that relies on it will not travel. “Few” hides a small count."
        ),
        table=shares,
        counts={
            f"{name}_patients_on_rarer_side": [f"{name}_percent"] for name in ("case", "control")
        },
        draw=draw_indicator_shares,
    )
    return Section(
        context,
        "Why transfer fails",
        [rates_exhibit(rates), shares_exhibit, units_exhibit(suspects)],
        limits=[*lacking_limit(rates), *units_limit(suspects)],
        metrics={"onset/suspect_units": len(suspects)},
    )


def rates_exhibit(rates: pd.DataFrame) -> Exhibit:
    return Exhibit(
        name="measurement_rates",
        title="How often each site measures each concept",
        caption=(
            "Where the rates in a row differ, that concept’s indicators mean different things at "
            "each site. A concept that is never measured is held at its normal value there, so a "
            "model from elsewhere loses what it learned from it."
        ),
        table=rates,
        counts={"patients": ["results_per_day", "percent_of_stays"]},
        draw=draw_rates,
    )


def units_exhibit(suspects: pd.DataFrame) -> Exhibit:
    return Exhibit(
        name="suspect_units",
        title="Values that look like another unit",
        caption=(
            "Every concept with 100 results or more, used by the models or not, was compared "
            "with its plausible range and with the other sites before implausible values were "
            "dropped. "
            + ("Nothing stood out." if suspects.empty else "Check these against the source.")
        ),
        table=suspects,
        counts={},
        view=lambda table: pd.DataFrame(
            {
                "Site": table["site"],
                "Concept": [concept(name).title for name in table["concept"]],
                "What was seen": table["sign"],
                "Looks like": table["looks_like"],
            }
        ),
    )


def lacking_limit(rates: pd.DataFrame) -> list[str]:
    never = rates[rates["patients"] == 0]
    lacks = never.groupby("site")["concept"].agg(lambda names: listing(map(_name, names), 12))
    parts = [
        f"{listing(sites.index)}: {names}" for names, sites in lacks.groupby(lacks, sort=False)
    ]
    return [
        "Never measured, so held at normal values, at "
        f"{'; at '.join(parts[:4])}{'; and more' * (len(parts) > 4)}."
    ] * bool(parts)


def units_limit(suspects: pd.DataFrame) -> list[str]:
    names = [
        f"{_name(row.concept)} at {row.site}"
        + (f" (like {row.looks_like})" if row.looks_like else "")
        for row in suspects.itertuples()
    ]
    return [f"Values that look like another unit or test: {listing(names)}."] if names else []


def _name(key: str) -> str:
    return in_sentence(concept(key).label)
