"""The sweep's own t-SNE descent beside openTSNE's, on the same affinities and one thread each."""

import argparse
from functools import partial
from typing import Any

import numpy as np
from openTSNE import TSNE
from openTSNE.affinity import PrecomputedAffinities
from openTSNE.tsne import kl_divergence_bh

from benchmarks.harness import measure, print_comparison
from equipoise.decisions.sweep import tsne
from equipoise.decisions.sweep.projections import nearest
from equipoise.model import Floats

PERPLEXITY, TOLERANCE = 30, 0.05
# At the coarser angle, openTSNE's tree is faster than at its default, and fits a little worse.
PEERS = {
    "Barnes-Hut": {"negative_gradient_method": "bh"},
    "Barnes-Hut at theta 1": {"negative_gradient_method": "bh", "theta": 1.0},
    "interpolation": {"negative_gradient_method": "fft"},
}


def make_points(count: int) -> Floats:
    """Six simulated clusters of unequal size and shape in 20 dimensions."""
    rng = np.random.default_rng(0)
    truth = rng.choice(6, size=count, p=[0.3, 0.25, 0.15, 0.12, 0.1, 0.08])
    shapes = rng.normal(size=(6, 20, 20)) * 0.3 * 0.7 ** np.arange(20)[:, None]
    spread = np.einsum("pi,pij->pj", rng.normal(size=(count, 20)), shapes[truth])
    return 1.5 * rng.normal(size=(6, 20))[truth] + spread


def with_open_tsne(graph: Any, **options: Any) -> Floats:
    model = TSNE(initialization="random", random_state=0, **options)
    return model.fit(affinities=PrecomputedAffinities(graph.copy()))


def divergence(graph: Any, layout: Floats) -> float:
    """What t-SNE minimises, by openTSNE and without approximation."""
    layout = np.array(layout, float)
    return kl_divergence_bh(layout, graph, 1, {"theta": 0}, should_eval_error=True)[0]


def compare(count: int) -> None:
    graph = tsne.affinities(*nearest(make_points(count), "euclidean", 3 * PERPLEXITY), PERPLEXITY)
    tsne.layout(graph, 0)  # compiles
    ours = measure(partial(tsne.layout, graph, 0))
    timed = {name: measure(partial(with_open_tsne, graph, **own)) for name, own in PEERS.items()}
    fastest = min(timed, key=lambda name: timed[name].cpu_seconds)
    found, best = (
        divergence(graph, ours.result),
        min(divergence(graph, x.result) for x in timed.values()),
    )
    print_comparison(
        f"t-SNE of {count:,} simulated points",
        ours,
        f"openTSNE, {fastest}",
        timed[fastest],
        agrees=found <= (1 + TOLERANCE) * best,
        evidence=f"divergence {found:.3f} against openTSNE's lowest, {best:.3f}",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1000, 2500], help="points")
    parser.add_argument("--quick", action="store_true", help="300 points")
    arguments = parser.parse_args()
    for count in [300] if arguments.quick else arguments.sizes:
        compare(count)


if __name__ == "__main__":
    main()
