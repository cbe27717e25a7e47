"""Recovery of planted regimens, and false and true findings of factors, at the paper's size.

python -m benchmarks.regimen_validation [--data-sets 200] [--first-seed 1000] [--quick]
"""

import argparse

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

from benchmarks import regimen_data as planted
from equipoise.parameters import load_parameters
from equipoise.progress import track
from equipoise.regimens.design import build_design
from equipoise.regimens.factors import find_factors
from equipoise.regimens.recipe import fit_published_models

ODDS_RATIO, SHARE = 3.0, 0.15
MISSING = ("any", "rituximab", "vincristine")


def recovery(seed: int, missing: str, settings) -> dict[str, float]:
    rng = np.random.default_rng(seed)
    patients = planted.draw_patients(rng)
    regimens = planted.draw_regimens(rng, patients)
    cohort = planted.draw_cohort(rng, patients, regimens, missing)
    levels = planted.find_levels(cohort, settings, seed)
    index = adjusted_rand_score(regimens, levels.members[levels.recommended])
    return {"index": index, "level": levels.recommended}


def factor_study(seed: int, odds_ratio: float | None, settings, with_recipe: bool = False):
    """One data set, with pool C's 60 variables. An odds ratio of None plants no factor."""
    rng = np.random.default_rng(seed)
    patients = planted.draw_patients(rng)
    variables = planted.draw_variables(rng, patients)
    regimens = planted.draw_regimens(rng, patients)
    if odds_ratio is not None:
        lab = next(v.values for v in variables if v.key == planted.PLANTED_LAB)
        regimens = planted.plant_factor(rng, patients, lab.to_numpy(), odds_ratio, SHARE)
    levels = planted.planted_levels(patients, regimens, settings)
    design = build_design(planted.cohort_of(patients), variables, settings.variables)
    design.columns["first_pool"] = "C"  # the other pools would only cost time
    table = find_factors(design, levels, settings.factors).table
    result = _measures(table, table["significant"], odds_ratio or 1)
    result["smallest_group"] = levels.modelled(levels.chosen)["admissions"].min()
    if with_recipe:
        terms = fit_published_models(design, levels, settings.models, seed).terms
        measures = _measures(terms, terms["p_published"] < 0.05, odds_ratio or 1)
        result |= {f"published_{name}": value for name, value in measures.items()}
    return result


def _measures(table: pd.DataFrame, significant: pd.Series, odds_ratio: float) -> dict[str, float]:
    is_lab = table["variable"] == planted.PLANTED_LAB
    target = is_lab & (table["group"] == planted.PLANTED_GROUP)
    # The planted lab also makes every other group rarer, so its other findings are not false.
    false = significant & (~is_lab | (odds_ratio == 1))
    measures = {
        "any_false": float(false.any()),
        "false_variables": table.loc[false, "variable"].nunique(),
        "false_share": false.sum() / max(significant.sum(), 1),
        "found": float((significant & target).any()),
    }
    if "low" in table:
        judged = table if odds_ratio == 1 else table[target]
        measures["covered"] = (
            (judged["low"] <= odds_ratio) & (odds_ratio <= judged["high"])
        ).mean()
        measures["estimate"] = table.loc[target, "odds_ratio"].mean()
        measures["detectable"] = table.loc[target, "detectable_odds_ratio"].mean()
    return measures


def main(data_sets: int = 200, first_seed: int = 1000) -> None:
    settings = load_parameters().treatment_variation
    seeds = range(first_seed, first_seed + data_sets)
    some = seeds[: max(data_sets // 10, 2)]
    for env, cases in (("base", MISSING), ("published", MISSING[:1])):
        own = load_parameters(env=env).treatment_variation
        for missing in cases:
            runs = pd.DataFrame(recovery(seed, missing, own) for seed in track(some, "Recovery"))
            print(
                f"Recovery, {env} settings, {missing} missing, {len(runs)} data sets: adjusted "
                f"Rand index median {runs['index'].median():.3f}, least {runs['index'].min():.3f}, "
                f"{(runs['index'] >= 0.9).sum()} at 0.9 or more; median level "
                f"{runs['level'].median():g} ({len(planted.REGIMENS)} planted)",
                flush=True,
            )
    for odds_ratio in (None, ODDS_RATIO):
        runs = pd.DataFrame(
            factor_study(seed, odds_ratio, settings, with_recipe=place < data_sets / 4)
            for place, seed in enumerate(track(seeds, "Factors"))
        )
        print(f"\nPlanted odds ratio: {odds_ratio}")
        print(runs.agg(["count", "mean", "median"]).T.round(3).to_string(), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-sets", type=int, default=200)
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--quick", action="store_true")
    options = parser.parse_args()
    main(8 if options.quick else options.data_sets, options.first_seed)
