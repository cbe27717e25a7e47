"""The paper's measures of the models, for every compared level and pool."""

import pandas as pd

from equipoise.regimens.design import POOLS, Design
from equipoise.regimens.factors import Factors
from equipoise.regimens.levels import Levels
from equipoise.regimens.prognosis import BETTER, WORSE
from equipoise.regimens.recipe import PublishedModels

PUBLISHED_ALPHA = 0.05


def compare_levels(
    levels: Levels,
    design: Design,
    factors: Factors,
    published: PublishedModels,
    held_out: pd.DataFrame,
    prognosis: pd.DataFrame,
) -> pd.DataFrame:
    """A row per level and pool. Model measures are blank where too few groups can be modelled."""
    keys = ["level", "pool"]
    table = pd.MultiIndex.from_product([levels.members, POOLS], names=keys).to_frame(index=False)
    table = table.assign(
        chosen=table["level"] == levels.chosen,
        recommended=table["level"] == levels.recommended,
        elbow=table["level"] == levels.elbow,
    )
    picked = published.terms[published.terms["p_published"] < PUBLISHED_ALPHA]
    only_in_c = design.columns.loc[design.columns["first_pool"] == "C", "variable"]
    picked = picked.assign(unexpected=picked["variable"].isin(only_in_c)).groupby(
        keys, as_index=False
    )
    clear = factors.table[factors.table["significant"]].groupby(keys, as_index=False)
    verdicts = prognosis.loc[prognosis["decides"], ["level", "verdict"]]
    verdicts = verdicts.assign(**{name: verdicts["verdict"] == name for name in (BETTER, WORSE)})
    for part in (
        published.fits,
        held_out,
        picked.agg(published_variables=("variable", "nunique"), insights=("unexpected", "mean")),
        clear.agg(significant_variables=("variable", "nunique")),
        verdicts.groupby("level", as_index=False)[[BETTER, WORSE]].sum(),
    ):
        table = table.merge(part.astype({"level": "int64"}), how="left")
    for count in ("published_variables", "significant_variables"):
        table[count] = table[count].fillna(0).where(table["variables"].notna()).astype("Int64")
    return table.astype({"variables": "Int64", "selected": "Int64"})
