"""The robustness sweep beside a loop over umap-learn and the faster t-SNE library."""

import argparse
import warnings
from functools import partial
from itertools import product

import numpy as np
from joblib import cpu_count
from sklearn.cluster import HDBSCAN
from sklearn.metrics import adjusted_rand_score
from threadpoolctl import threadpool_limits

from benchmarks.harness import measure, print_comparison
from equipoise.decisions.sweep.grid import Configuration, configurations
from equipoise.decisions.sweep.projections import nearest
from equipoise.decisions.sweep.run import cluster_runs
from equipoise.model import Floats, Ints
from equipoise.parameters import load_parameters

NEIGHBOURS_KEPT = 15
TOLERANCE = 0.01


def make_points(count: int) -> tuple[Floats, Ints]:
    """Six simulated clusters of unequal size and shape in 20 dimensions."""
    rng = np.random.default_rng(0)
    truth = rng.choice(6, size=count, p=[0.3, 0.25, 0.15, 0.12, 0.1, 0.08])
    shapes = rng.normal(size=(6, 20, 20)) * 0.3 * 0.7 ** np.arange(20)[:, None]
    spread = np.einsum("pi,pij->pj", rng.normal(size=(count, 20)), shapes[truth])
    points = 1.5 * rng.normal(size=(6, 20))[truth] + spread
    return points - points.min(axis=0), truth


def with_umap_learn(points: Floats, configuration: Configuration, seed: int) -> Floats:
    from umap import UMAP

    model = UMAP(int(configuration.size), metric=configuration.metric, random_state=seed)
    return model.fit_transform(points)


def with_open_tsne(points: Floats, configuration: Configuration, seed: int) -> Floats:
    from openTSNE import TSNE

    options = {"metric": configuration.metric, "random_state": seed, "n_jobs": cpu_count()}
    return np.asarray(TSNE(perplexity=configuration.size, neighbors="exact", **options).fit(points))


def with_scikit_learn(points: Floats, configuration: Configuration, seed: int) -> Floats:
    from sklearn.manifold import TSNE

    options = {"metric": configuration.metric, "random_state": seed, "n_jobs": cpu_count()}
    return TSNE(perplexity=configuration.size, **options).fit_transform(points)


def share_kept(points: Floats, configuration: Configuration, layout: Floats) -> float:
    """The share of each point's nearest neighbours that are also nearest in the plane."""
    before = nearest(points, configuration.metric, NEIGHBOURS_KEPT)[1]
    after = nearest(layout, "euclidean", NEIGHBOURS_KEPT)[1]
    return float((before[:, :, None] == after[:, None, :]).any(axis=2).mean())


def compare(count: int, seeds: int, metrics: list[str]) -> None:
    chosen = {"metrics": metrics, "neighbours": [20], "perplexities": [30], "seeds": seeds}
    settings = load_parameters({"decision_regions": {"sweep": chosen}}).decision_regions.sweep
    points, truth = make_points(count)
    grid = configurations(settings, count)
    runs = list(product(grid, range(seeds)))

    def ours(rows: int) -> tuple[Floats, Ints]:
        return cluster_runs(
            points[:rows], np.arange(rows), grid, settings, np.random.default_rng(0)
        )

    ours(200)  # Both sides compile before they are timed.
    sweep = measure(partial(ours, count))

    with threadpool_limits(cpu_count()), warnings.catch_warnings(action="ignore"):
        for configuration in grid[: len(metrics)]:
            with_umap_learn(points, configuration, 0)
        trial = Configuration("t-SNE", "euclidean", 30)
        tsne = min(
            (with_open_tsne, with_scikit_learn),
            key=lambda library: measure(partial(library, points, trial, 0)).seconds,
        )

        def loop() -> tuple[list[Floats], list[Ints]]:
            libraries = {"UMAP": with_umap_learn, "t-SNE": tsne}
            layouts = [libraries[each.method](points, each, seed) for each, seed in runs]
            clusterer = HDBSCAN(round(settings.min_share * count), min_samples=10, copy=True)
            return layouts, [clusterer.fit_predict(layout) for layout in layouts]

        peer = measure(loop)

    evidence, agrees = [], True
    for method in ("UMAP", "t-SNE"):
        own = [run for run, (each, _) in enumerate(runs) if each.method == method]
        kept, rand = np.zeros((2, 2))
        for side, (layouts, labels) in enumerate([sweep.result, peer.result]):
            kept[side] = np.mean([share_kept(points, runs[run][0], layouts[run]) for run in own])
            rand[side] = np.mean([adjusted_rand_score(truth, labels[run]) for run in own])
        agrees &= bool(kept[0] >= kept[1] - TOLERANCE and rand[0] >= rand[1] - TOLERANCE)
        evidence.append(
            f"{method} keeps {kept[0]:.1%} of {NEIGHBOURS_KEPT} neighbours against {kept[1]:.1%}, "
            f"and finds the clusters with adjusted Rand index {rand[0]:.3f} against {rand[1]:.3f}"
        )
    print_comparison(
        f"Robustness sweep, {count:,} simulated points, {len(runs)} projections and clusterings",
        sweep,
        f"umap-learn and {'openTSNE' if tsne is with_open_tsne else 'scikit-learn'}",
        peer,
        agrees,
        "; ".join(evidence),
    )


def main() -> None:
    everything = load_parameters().decision_regions.sweep.metrics
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=5000, help="points")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--metrics", nargs="+", choices=everything, default=everything)
    parser.add_argument("--quick", action="store_true", help="1,000 points, 1 metric, 2 seeds")
    arguments = parser.parse_args()
    if arguments.quick:
        compare(1000, 2, ["euclidean"])
    else:
        compare(arguments.size, arguments.seeds, arguments.metrics)


if __name__ == "__main__":
    main()
