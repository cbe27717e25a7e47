"""The variables that were considered, and how the groups' patients differ on each alone."""

from collections.abc import Sequence
from functools import partial

import pandas as pd

from equipoise.regimens.design import KEPT, POOLS, Design
from equipoise.regimens.figures.factors import draw_labs
from equipoise.regimens.sections.wording import headed, percent, probability
from equipoise.regimens.settings import VariableSettings
from equipoise.report.formats import listing
from equipoise.report.legacy import Exhibit
from equipoise.report.section import ReportContext, Section

_LABS_DRAWN = 6


def variables_section(
    design: Design,
    univariate: pd.DataFrame,
    labs: pd.DataFrame,
    settings: VariableSettings,
    context: ReportContext,
) -> Section:
    table = design.screening.merge(univariate, how="left").sort_values("p", kind="stable")
    few = table["known_patients"] < context.min_count
    exhibits = [
        Exhibit(
            "variables",
            "Variables, filters and univariate tests",
            "Whether each variable, taken alone, differs between the chosen level's groups. The "
            "paper's p treats admissions as independent; q uses each patient's first admission "
            "and allows for the number of tests. Pool A has demographics and comorbidities, B adds "
            "the labs of interest and C all labs. The file also has the sparse variables.",
            table,
            counts={"known_patients": ["missing", "p_published", "p", "q"]},
            view=_view,
        )
    ]
    ranked = table.loc[(table["fate"] == KEPT) & ~few, "variable"]
    ranged = set(labs.dropna(subset="normal_low")["variable"])
    drawn = [name for name in ranked if name in ranged][:_LABS_DRAWN]
    if drawn:
        exhibits.append(_labs(labs, drawn))
    sizes = {pool: len(design.pool(pool)) for pool in POOLS}
    limits = []
    if sizes["A"] == sizes["C"]:
        limits.append(
            f"No lab was known before treatment in at least {1 - settings.max_missing:.0%} of the "
            "regimen cohort, so pools A, B and C are the same."
        )
    return Section(
        context,
        "Patients' variables",
        exhibits,
        limits=limits,
        methods=[_methods(settings, list(sizes.values()))],
        metrics={f"regimens/variables_{pool}": size for pool, size in sizes.items()},
    )


def _view(table: pd.DataFrame) -> pd.DataFrame:
    asked_for = (table["kind"] == "demographic") | (table["first_pool"] == "B")
    shown = table[asked_for | table["fate"].str.startswith((KEPT, "collinear"))]
    shown = shown.assign(
        missing=shown["missing"].map(percent),
        **{name: shown[name].map(probability) for name in ("p_published", "q")},
    )
    headings = {"name": "Variable", "first_pool": "From pool", "missing": "Missing"}
    return headed(shown, headings | {"fate": "Filter", "p_published": "Paper's p", "q": "q"})


def _labs(labs: pd.DataFrame, drawn: Sequence[str]) -> Exhibit:
    return Exhibit(
        "labs",
        "Labs against their normal ranges",
        "The mean of the last result before treatment, for the labs that differ most between the "
        "groups, whether or not by chance. The green band is a usual adult reference interval. "
        "These means are not adjusted for anything. The file has every lab.",
        labs,
        counts={"patients": ["label", "mean", "position"], "other_patients": ["other_mean"]},
        draw=partial(draw_labs, variables=drawn),
    )


def _methods(settings: VariableSettings, sizes: list[int]) -> str:
    attributes = ["age", "sex", *(name.replace("_", " ") for name in settings.attributes)]
    logged = ""
    if settings.max_skewness:
        logged = f" Positive labs with a skewness above {settings.max_skewness:g} were logged."
    return (
        f"Candidate variables were {listing(attributes, 20)}, where recorded; the Charlson index "
        "and the Elixhauser conditions (Quan's code lists) from earlier admissions only; and the "
        "last result of each lab that was available before treatment, with the lymphocyte-to-"
        "monocyte and neutrophil-to-lymphocyte ratios. Variables missing in more than "
        f"{settings.max_missing:.0%} of admissions, differing in fewer than "
        f"{settings.min_patients} patients, or correlated above {settings.max_correlation:g} with "
        "one before them in that order were dropped, and the mean was imputed in the rest."
        f"{logged} Pools A, B and C kept {listing(sizes)} terms."
    )
