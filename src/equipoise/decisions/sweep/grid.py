"""The configurations that the sweep compares."""

from dataclasses import dataclass
from typing import Literal

from equipoise.decisions.sweep.settings import Metric, SweepSettings

Method = Literal["UMAP", "t-SNE"]

METRIC_NAMES = {
    "euclidean": "Euclidean",
    "braycurtis": "Bray-Curtis",
    "manhattan": "Manhattan",
    "canberra": "Canberra",
}


@dataclass(frozen=True)
class Configuration:
    method: Method
    metric: Metric
    size: float
    """UMAP's number of neighbours, the point itself included, or t-SNE's perplexity."""

    @property
    def label(self) -> str:
        size = f"{self.size:g} neighbours" if self.method == "UMAP" else f"perplexity {self.size:g}"
        return f"{self.method}, {METRIC_NAMES[self.metric]}, {size}"

    @property
    def other_points(self) -> int:
        """How many nearest points it reads."""
        return int(self.size) - 1 if self.method == "UMAP" else int(3 * self.size)


def configurations(settings: SweepSettings, sample_size: int) -> list[Configuration]:
    """The grid. Sizes stop at a third of the sample, and those made equal by that count once."""
    sizes: dict[Method, list[float]] = {
        "UMAP": [*settings.neighbours],
        "t-SNE": settings.perplexities,
    }
    return [
        Configuration(method, metric, size)
        for method in sizes
        for metric in dict.fromkeys(settings.metrics)
        for size in sorted({min(size, (sample_size - 1) // 3) for size in sizes[method]})
    ]
