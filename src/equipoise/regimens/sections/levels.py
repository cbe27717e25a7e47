"""Levels and pools side by side."""

from functools import partial

import pandas as pd

from equipoise.regimens.comparison import first_appearances
from equipoise.regimens.factors import Factors
from equipoise.regimens.figures.levels import draw_levels, draw_pools
from equipoise.regimens.sections.wording import headed, percent, ratio
from equipoise.regimens.settings import ModelSettings, Pool
from equipoise.report.legacy import Exhibit
from equipoise.report.section import ReportContext, Section

_COUNTS = {"uncertain_patients": ["uncertainty"]}
_POOL_HEADINGS = {
    "level": "Level",
    "pool": "Pool",
    "variables": "Variables",
    "selected": "Selected",
    "insights": "Insights",
    "mcfadden": "McFadden",
    "cox_snell": "Cox-Snell",
    "nagelkerke": "Nagelkerke",
    "held_out": "Held out",
}


def levels_section(
    measures: pd.DataFrame,
    factors: Factors,
    pool: Pool,
    models: ModelSettings,
    context: ReportContext,
) -> Section:
    headline = measures[measures["pool"] == pool]
    exhibits = [
        Exhibit(
            "levels",
            "The paper's measures by level",
            f"With pool {pool}; the dashed line is the chosen level. Match is the share of the "
            "elbow's admissions or groups that keep their label. Uncertainty counts admissions in "
            "groups without a label. Insights is the share of the paper's significant terms that "
            "are labs outside the list of interest.",
            headline,
            _COUNTS,
            draw_levels,
            _levels_view,
        ),
        Exhibit(
            "pools",
            "Pools of variables, in and out of sample",
            "Pseudo-R² on the fitting data rises with every variable, useful or not. Judge the "
            "pools by the last panel: McFadden's R² of a ridge model on patients that it had not "
            "seen, with 95% intervals, where 0 means no better than the groups' shares.",
            measures,
            _COUNTS,
            draw_pools,
            lambda table: headed(table.round(3).replace(-0.0, 0.0), _POOL_HEADINGS),
        ),
    ]
    appearances = first_appearances(factors.table)
    if (appearances["pool"] == pool).any():
        exhibits.append(
            Exhibit(
                "first_appearances",
                "The level at which each factor first appears",
                "Going from many groups to few, the first level at which a variable is "
                "significant, with its clearest group there. Strength is high for an odds ratio "
                "beyond 3 or 1/3, and moderate beyond 2 or 1/2.",
                appearances,
                counts={"patients": ["label", "odds_ratio", "strength"]},
                view=partial(_appearances_view, pool=pool),
            )
        )
    chosen = measures[measures["chosen"]].set_index("pool")
    return Section(
        context,
        "Levels and pools",
        exhibits,
        methods=[
            "Levels and pools were compared by the pseudo-R² of McFadden, Cox and Snell, and "
            f"Nagelkerke, and by McFadden's R² of a ridge multinomial regression, with its penalty "
            f"and elimination tuned on the other folds, in {models.folds}"
            f"-fold cross-validation by patient, on at most {models.sample:,} admissions."
        ],
        metrics={
            f"regimens/{name}_{own}": float(value)
            for name in ("mcfadden", "held_out")
            for own, value in chosen[name].items()
        },
    )


def _levels_view(table: pd.DataFrame) -> pd.DataFrame:
    roles = table[["chosen", "recommended", "elbow"]]
    shown = table.assign(
        role=[", ".join(roles.columns[row]) for row in roles.to_numpy()],
        **{name: table[name].map(percent) for name in ("match", "insights")},
    )
    headings = {"level": "Level", "role": "Role", "match": "Match", "uncertainty": "Uncertainty"}
    headings |= {"insights": "Insights", "stability": "Stability", "mcfadden": "McFadden"}
    headings |= {"significant_variables": "Factors", "better": "Better", "worse": "Worse"}
    return headed(shown, headings)


def _appearances_view(table: pd.DataFrame, pool: str) -> pd.DataFrame:
    shown = table[table["pool"] == pool].dropna(subset="odds_ratio")
    headings = {"level": "Level", "name": "Variable", "contrast": "Contrast", "label": "Regimen"}
    return headed(
        shown.assign(odds_ratio=shown["odds_ratio"].map(ratio)),
        headings | {"odds_ratio": "Odds ratio", "strength": "Strength"},
    )
