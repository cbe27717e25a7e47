"""Who gets which regimen."""

from functools import partial

import numpy as np
import pandas as pd

from equipoise.regimens.comparison import PUBLISHED_ALPHA
from equipoise.regimens.factors import Factors, strength
from equipoise.regimens.figures.factors import draw_factors, leading
from equipoise.regimens.levels import Levels
from equipoise.regimens.recipe import PublishedModels
from equipoise.regimens.sections.wording import headed, probability, ratio
from equipoise.regimens.settings import FactorSettings, ModelSettings
from equipoise.report.formats import listing, plural
from equipoise.report.legacy import Exhibit
from equipoise.report.section import ReportContext, Section

_ESTIMATES = ["odds_ratio", "low", "high", "p_published", "q", "significant", "p", "strength"]
_ABOUT = ["label", "name", "contrast", "step", "adjusted_for", "detectable_odds_ratio", "patients"]


def factors_section(
    factors: Factors,
    published: PublishedModels,
    levels: Levels,
    settings: FactorSettings,
    models: ModelSettings,
    context: ReportContext,
) -> Section:
    keys = ["level", "pool", "group", "variable"]
    theirs = published.terms.astype({"level": "int64", "group": "int64", "p_published": float})
    table = factors.table.merge(theirs[[*keys, "p_published"]], how="left")
    table["headline"] = (table["level"] == levels.chosen) & (table["pool"] == settings.pool)
    table = table.sort_values([*keys[:3], "p"])[[*keys, *_ESTIMATES, *_ABOUT, "headline"]]
    main = Exhibit(
        "factors",
        "Factors associated with each regimen",
        f"The odds of a regimen against all other admissions, with 95% intervals, at level "
        f"{levels.chosen} with pool {settings.pool}. Filled marks are significant at a false "
        f"discovery rate of {settings.false_discovery_rate:.0%}. If there are none, the nearest "
        "are drawn hollow: among so many tests, an interval that excludes 1 is not a finding. The "
        "file has every level, pool and variable, and what each estimate is adjusted for.",
        table,
        counts={"patients": ["label", *_ESTIMATES]},
        draw=draw_factors if table["headline"].any() else None,
        view=_significant,
    )
    headline = main.shareable(context.min_count).query("headline").dropna(subset="odds_ratio")
    clear = headline[headline["significant"].astype(bool)]
    return Section(
        context,
        "Factors",
        [main, _power(table, levels), _multinomial(theirs, table, levels, settings.pool)],
        findings=[_finding(headline, clear, settings)] if len(headline) else [],
        limits=_limits(headline, levels),
        methods=[
            _methods(settings, bool(table["adjusted_for"].str.startswith("site").any()), models)
        ],
        departures=[
            "Factors are significant by patient-clustered score tests with the false discovery "
            "rate controlled. The paper's p < 0.05 after selection is kept as p_published.",
            "Odds ratios set each group against all other admissions, per stated unit or against "
            "the commonest category. The paper standardises dummies and drops one at random.",
        ],
        metrics={
            "regimens/factor_tests": len(headline),
            "regimens/significant_factors": len(clear),
            "regimens/published_factors": (headline["p_published"] < PUBLISHED_ALPHA).sum(),
        },
    )


def _finding(headline: pd.DataFrame, clear: pd.DataFrame, settings: FactorSettings) -> str:
    tested = plural(headline["variable"].nunique(), "variable")
    rate = f"at a false discovery rate of {settings.false_discovery_rate:.0%}"
    if clear.empty:
        least = headline["detectable_odds_ratio"].min()
        missed = "only very large effects could have been found"
        if pd.notna(least):
            missed = f"odds ratios below about {least:.1f} per SD would often be missed"
        return f"None of {tested} was associated with the choice of regimen {rate}; {missed}."
    examples = listing(
        f"{row.name} with {row.label} (odds ratio {ratio(row.odds_ratio)}, 95% CI "
        f"{ratio(row.low)} to {ratio(row.high)}, {row.contrast})"
        for row in leading(clear).drop_duplicates("variable").head(2).itertuples()
    )
    count = clear["variable"].nunique()
    return (
        f"Of {tested}, {count} {'was' if count == 1 else 'were'} associated with the choice of "
        f"regimen {rate}, most strongly {examples}."
    )


def _limits(headline: pd.DataFrame, levels: Levels) -> list[str]:
    if headline.empty:
        return [f"No factor could be tested at level {levels.chosen}: its groups are too small."]
    groups = headline.drop_duplicates("group")
    weak = int((~(groups["detectable_odds_ratio"] <= 3)).sum()) + levels.chosen - len(groups)
    if not weak:
        return []
    return [
        f"In {weak} of the {levels.chosen} regimen groups, too few patients were seen to reliably "
        "find an odds ratio of 3 per SD, so the absence of factors there means little."
    ]


def _significant(table: pd.DataFrame) -> pd.DataFrame:
    clear = table[table["headline"] & table["significant"].fillna(False).astype(bool)]
    clear = clear.loc[leading(clear).index[:40]].sort_values(["group", "p"])
    text = {name: clear[name].map(ratio).astype(str) for name in ("odds_ratio", "low", "high")}
    clear = clear.assign(
        estimate=text["odds_ratio"] + " (" + text["low"] + " to " + text["high"] + ")",
        q=clear["q"].map(probability),
    )
    headings = {"label": "Regimen", "name": "Variable", "contrast": "Contrast"}
    return headed(
        clear, headings | {"estimate": "Odds ratio (95% CI)", "strength": "Strength", "q": "q"}
    )


def _power(table: pd.DataFrame, levels: Levels) -> Exhibit:
    about = ["level", "pool", "headline", "group", "label", "patients", "detectable_odds_ratio"]
    power = table.groupby(about, as_index=False, dropna=False)["significant"].sum()

    def view(shared: pd.DataFrame) -> pd.DataFrame:
        shown = shared[shared["headline"]].dropna(subset="label")
        least = shown["detectable_odds_ratio"].map(ratio, na_action="ignore").astype(object)
        headings = {"label": "Regimen", "patients": "Patients", "least": "Smallest detectable"}
        return headed(
            shown.assign(least=least.fillna("none")), headings | {"significant": "Factors found"}
        )

    return Exhibit(
        "detectable",
        "Smallest detectable odds ratio",
        f"For each modelled group of level {levels.chosen}: the odds ratio per SD of a typical lab "
        "that would be found about 4 times in 5 if it were the only factor. Categories need "
        "larger ones. With very few patients, none can be expected to pass the correction.",
        power,
        counts={"patients": ["label", "detectable_odds_ratio"]},
        view=view,
    )


def _multinomial(terms: pd.DataFrame, table: pd.DataFrame, levels: Levels, pool: str) -> Exhibit:
    about = ["level", "pool", "group", "variable", "label", "name", "contrast", "patients"]
    terms = terms.astype({"odds_ratio": float}).merge(table[about])
    largest = levels.groups[levels.groups["modelled"]].drop_duplicates("level").set_index("level")
    terms = terms.assign(
        against=terms["level"].map(largest["label"]), strength=strength(terms["odds_ratio"])
    )
    return Exhibit(
        "multinomial",
        "The paper's multinomial regression",
        "For comparison only: the variables that RFECV selected and that have p < 0.05, with odds "
        "against the largest group. These p-values ignore the selection, repeated admissions and "
        "the number of tests, so that many are chance. At most 25 are shown.",
        terms,
        counts={"patients": ["label", "odds_ratio", "p_published", "strength"]},
        view=partial(_multinomial_view, level=levels.chosen, pool=pool),
    )


def _multinomial_view(terms: pd.DataFrame, level: int, pool: str) -> pd.DataFrame:
    wanted = np.all([terms["level"] == level, terms["pool"] == pool], axis=0)
    shown = terms[wanted & (terms["p_published"] < PUBLISHED_ALPHA)].nsmallest(25, "p_published")
    shown = shown.sort_values("group", kind="stable").assign(
        odds_ratio=shown["odds_ratio"].map(ratio), p=shown["p_published"].map(probability)
    )
    headings = {
        "label": "Regimen",
        "against": "Against",
        "name": "Variable",
        "contrast": "Contrast",
    }
    return headed(shown, headings | {"odds_ratio": "Odds ratio", "strength": "Strength", "p": "p"})


def _methods(settings: FactorSettings, has_sites: bool, models: ModelSettings) -> str:
    return (
        "Each modelled group was set against all other admissions by logistic regression, with "
        f"Firth's penalty under separation{' and a term for each site' if has_sites else ''}. A "
        f"group with at least {settings.patients_per_variable:g} patients per variable was "
        "adjusted for all variables of the pool, and a smaller one for age, sex and up to "
        f"{settings.max_selected} variables that passed a Bonferroni bound in forward selection. "
        "Every variable was tested in every group by a score test clustered by patient, with a "
        "saddlepoint approximation for its tail, and the Benjamini-Hochberg "
        f"procedure held the false discovery rate at {settings.false_discovery_rate:.0%} within "
        f"each level and pool. Intervals are not corrected. Pool {settings.pool} was the primary "
        f"one. For comparison, variables were also selected by recursive elimination with "
        f"{models.folds}-fold cross-validation (on at most {models.sample:,} admissions) and "
        "entered in a multinomial regression."
    )
