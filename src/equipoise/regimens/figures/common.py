"""What several of the study's figures share."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from equipoise.report.style import wrap

if TYPE_CHECKING:
    from matplotlib.axes import Axes

ROW = 0.27  # inches: room for a label of two lines
HIDDEN = "(too few patients)"


def name_rows(axis: "Axes", labels: Iterable[object], width: int = 44) -> None:
    """One label per row, the first on top."""
    texts = [wrap(label, width) for label in labels]
    axis.set_yticks(range(len(texts)), texts, fontsize=8, linespacing=1.0)
    axis.set_ylim(max(len(texts), 1) - 0.4, -0.6)
    axis.tick_params(axis="y", length=0)


def as_percent(axis: "Axes", which: str = "x") -> None:
    from matplotlib.ticker import FuncFormatter

    getattr(axis, f"{which}axis").set_major_formatter(FuncFormatter(lambda x, _: f"{100 * x:g}%"))


def whole_numbers(axis: "Axes", which: str = "x") -> None:
    from matplotlib.ticker import MaxNLocator

    getattr(axis, f"{which}axis").set_major_locator(
        MaxNLocator("auto", integer=True, min_n_ticks=1)
    )
