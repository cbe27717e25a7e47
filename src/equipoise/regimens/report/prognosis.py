"""How each regimen's patients fared."""

from functools import partial

import pandas as pd

from equipoise.disclosure.summary import Shared
from equipoise.features.crossings import crossing, event_label
from equipoise.features.severity import describe_derived
from equipoise.regimens.prognosis import BETTER, BY_RANKS, STAYED, TRANSPLANT, WORSE
from equipoise.regimens.report.figures.prognosis import draw_outcomes, draw_sankey, tested
from equipoise.regimens.report.tables import with_groups, with_q
from equipoise.regimens.settings import PrognosisSettings
from equipoise.regimens.summaries.comparisons import joins_a_zero
from equipoise.regimens.summaries.sizes import GROUP
from equipoise.report.formats import headed, number, numbers, p_value, percent
from equipoise.report.section import Exhibit, ReportContext, Section
from equipoise.report.sentences import write_section


def prognosis_section(
    shared: Shared,
    sizes: Shared,
    cohort: Shared,
    settings: PrognosisSettings,
    context: ReportContext,
) -> Section:
    table = _with_zeros(with_q(shared["prognosis"])).drop(columns=["coarser", "joins"])
    table = with_groups(table, sizes, group_patients="patients")
    main, name = table[table["decides"]], _outcome_name(settings)
    judged = tested(main)
    draw = partial(draw_outcomes, name=name) if judged["label"].count() else None
    exhibits = [Exhibit("prognosis", main, draw, _view)]
    if main["level"].nunique() > 1:
        sankey = with_groups(sizes["tree_order"], sizes, "joins", "admissions", "patients")
        total = cohort["totals"]["admissions"].astype(float).iloc[0]
        draw = partial(draw_sankey, chosen=sizes.facts["chosen"], total=total)
        exhibits.append(Exhibit("sankey", sankey.merge(main[[*GROUP, "verdict"]]), draw))
    exhibits.append(Exhibit("other_outcomes", table[~table["decides"]], view=_view))
    named = judged.dropna(subset="label")
    clear = named[named["verdict"].isin([BETTER, WORSE])].sort_values("p", kind="stable")
    values = {
        "settings": settings,
        "name": name,
        "is_limit": (limit := crossing(settings.outcome)) is not None,
        "derived": describe_derived([limit.concept] if limit else []),
        "by_first": settings.outcome not in (STAYED, TRANSPLANT),
        "tested": named,
        "unnamed": len(judged) - len(named),
        "clear": clear.groupby("verdict"),
        "form": number if (judged["test"] == BY_RANKS).any() else percent,
    }
    metrics = {f"regimens/{v}_groups": (judged["verdict"] == v).sum() for v in (BETTER, WORSE)}
    return write_section(__name__, context, exhibits, values, metrics=metrics)


def _with_zeros(table: pd.DataFrame) -> pd.DataFrame:
    """Fills in the blanks that follow from a 0 at a coarser level."""
    for count in ("events", "non_events"):
        for _ in range(table["level"].nunique()):
            table[count] = table[count].mask(joins_a_zero(table, count), 0)
        # Beside a 0, the others have the total. Only the total who stayed depends on the level.
        others, level = table[f"other_{count}"], table["level"] * (table["outcome"] == STAYED)
        total = (table[count] + others).groupby([table["outcome"], level]).transform("max")
        table[f"other_{count}"] = others.fillna(total.where(table[count].eq(0).fillna(False)))
    return table


def _outcome_name(settings: PrognosisSettings) -> str:
    salvage = " that was not salvage" if settings.salvage_counts_as_change else ""
    return {
        "death": f"recorded death within {settings.death_days:g} days",
        "readmission": f"readmission within {settings.readmission_days:g} days",
        STAYED: f"stayed on one regimen{salvage}",
        "died": "death in hospital",
    }.get(settings.outcome, event_label(settings.outcome))


def _view(table: pd.DataFrame) -> pd.DataFrame:
    shown, is_main = tested(table).dropna(subset="label"), table["decides"].all()
    form = number if (shown["test"] == BY_RANKS).any() else percent
    shown = shown.assign(
        outcome=shown["outcome"].str.replace("_", " "),
        q=numbers(shown["q"], p_value),
        **{name: numbers(shown[name], form) for name in ("rate", "other_rate")},
    )
    headings = {} if is_main else {"outcome": "Outcome"}
    headings |= {"label": "Regimen", "patients": "Patients"}
    headings |= {"rate": "Group", "other_rate": "Others"}
    if is_main and shown["median_follow_up_days"].notna().any():
        headings["median_follow_up_days"] = "Median follow-up (days)"
    return headed(shown, headings | {"test": "Test", "q": "q", "verdict": "Verdict"})
