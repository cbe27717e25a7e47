"""treatment_variation at the paper's size beside a plain scikit-learn and statsmodels script.

Both cluster, sweep k-means, compare six methods, and run RFECV and the multinomial regression for
every level and pool. The settings are the published ones, but with the default, fast selector.

python -m benchmarks.regimens [--quick]
"""

import argparse
import warnings

import numpy as np
import statsmodels.api as sm
from sklearn import cluster, metrics
from sklearn.feature_selection import RFECV
from sklearn.linear_model import LogisticRegression
from sklearn.mixture import GaussianMixture
from sklearn.preprocessing import StandardScaler

from benchmarks import regimen_data as planted
from benchmarks.harness import measure, print_comparison
from equipoise.parameters import load_parameters
from equipoise.regimens.design import POOLS, build_design
from equipoise.regimens.methods import compare_methods
from equipoise.regimens.recipe import fit_published_models
from equipoise.regimens.vectors import scale_treatments

SEED = 1


def ours(cohort, design, settings):
    levels = planted.find_levels(cohort, settings, SEED)
    treatments = scale_treatments(cohort, settings.clustering, settings.labels)
    compare_methods(treatments, levels, settings.clustering, SEED)
    return levels, fit_published_models(design, levels, settings.models, SEED)


def plain_script(cohort, design, levels, settings):
    doses = cohort.doses.pivot(index="admission", columns="treatment", values="dose").fillna(0)
    points = StandardScaler().fit_transform(doses)
    for k in range(2, settings.clustering.max_level + 1):
        groups = cluster.KMeans(k, n_init=3, random_state=SEED).fit_predict(points)
        metrics.silhouette_score(points, groups)
    for method in (
        cluster.KMeans(levels.chosen, n_init=10),
        GaussianMixture(levels.chosen, covariance_type="diag"),
        cluster.AgglomerativeClustering(levels.chosen),
        cluster.DBSCAN(),
        cluster.OPTICS(),
        cluster.AffinityPropagation(damping=0.9),
    ):
        groups = method.fit_predict(points)
        if len(set(groups)) > 1:
            metrics.silhouette_score(points, groups)
            metrics.calinski_harabasz_score(points, groups)
            metrics.davies_bouldin_score(points, groups)
    members, fits = {}, {}
    for level in levels.members:
        members[level] = cluster.AgglomerativeClustering(level).fit_predict(points)
        rows = np.bincount(members[level])[members[level]] > 10
        y = members[level][rows]
        for pool in POOLS:
            x = StandardScaler().fit_transform(design.values[rows][:, design.pool(pool)])
            kept = RFECV(LogisticRegression(max_iter=1000), cv=5).fit(x, y)
            model = sm.MNLogit(y, sm.add_constant(x[:, kept.support_]))
            fit = model.fit(method="bfgs", maxiter=1000, disp=False)
            names = design.columns["variable"].to_numpy()[list(design.pool(pool))]
            fits[level, pool] = set(names[kept.support_]), fit.prsquared
    return members, fits


def main(quick: bool = False) -> None:
    # The peer does not resample, so one resample keeps the work alike.
    overrides = {"clustering": {"bootstraps": 1}, "models": {"selector": "fast"}}
    overrides |= {"levels": {"compared": []}} if quick else {}
    settings = load_parameters({"treatment_variation": overrides}, "published").treatment_variation
    rng = np.random.default_rng(SEED)
    patients = planted.draw_patients(rng)
    variables = planted.draw_variables(rng, patients)
    lab = next(v.values for v in variables if v.key == planted.PLANTED_LAB).to_numpy()
    cohort = planted.draw_cohort(rng, patients, planted.plant_factor(rng, patients, lab, 3, 0.15))
    design = build_design(cohort, variables, settings.variables)
    mine = measure(lambda: ours(cohort, design, settings))
    levels, published = mine.result
    with warnings.catch_warnings(action="ignore"):
        peer = measure(lambda: plain_script(cohort, design, levels, settings))
    members, fits = peer.result
    index = min(metrics.adjusted_rand_score(members[k], levels.members[k]) for k in members)
    selected = published.terms.groupby(["level", "pool"])["variable"].agg(set)
    r2 = published.fits.set_index(["level", "pool"])["mcfadden"]
    gaps = [
        abs(r2[key] - theirs) for key, (names, theirs) in fits.items() if selected[key] == names
    ]
    print_comparison(
        f"treatment_variation: {len(patients)} admissions, {len(members)} levels, 3 pools",
        mine,
        "scikit-learn and statsmodels",
        peer,
        # One admission on a boundary can change RFECV's best count, so some selections may differ.
        agrees=index == 1 and len(gaps) >= 0.75 * len(fits) and max(gaps) < 0.005,
        evidence=f"least adjusted Rand index {index:.3f}; the same variables in {len(gaps)} of "
        f"{len(fits)} models, with McFadden's R² within {max(gaps, default=np.nan):.1g}",
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    main(parser.parse_args().quick)
