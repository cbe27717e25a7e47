"""One look for every figure. Figures are drawn inside `house_style()` when they are saved."""

import math
import textwrap
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any

from equipoise.report.palette import PALETTE

# For annotations, so that no module has to import matplotlib before it draws.
if TYPE_CHECKING:
    from matplotlib.axes import Axes as Axes
    from matplotlib.figure import Figure as Figure
else:
    Axes = Figure = Any

PAGE_WIDTH = 9.0  # inches


def house_style() -> AbstractContextManager[None]:
    import matplotlib as mpl
    from cycler import cycler

    style: Any = {
        "axes.prop_cycle": cycler(color=PALETTE),
        "axes.spines.right": False,
        "axes.spines.top": False,
        "axes.titlesize": 9.5,
        "axes.formatter.useoffset": False,
        "font.size": 8.5,
        "grid.color": "#E4E6EA",
        "legend.frameon": False,
        "lines.linewidth": 1.4,
        "svg.fonttype": "none",
        "svg.hashsalt": "equipoise",
        "text.parse_math": False,  # a "$" in a drug's name stays a "$"
    }
    return mpl.rc_context(style)


def empty_figure(height: float) -> Figure:
    import matplotlib.figure

    return matplotlib.figure.Figure(figsize=(PAGE_WIDTH, height), layout="constrained")


def panels(
    count: int = 1, columns: int = 3, height: float = 2.8, **sharing: Any
) -> tuple[Figure, list[Axes]]:
    """A page-wide figure with `count` panels, each `height` inches high, row by row."""
    columns = min(columns, count)
    rows = math.ceil(count / columns)
    figure = empty_figure(height * rows)
    axes = list(figure.subplots(rows, columns, squeeze=False, **sharing).ravel())
    for unused in axes[count:]:
        unused.remove()
    return figure, axes[:count]


def wrap(label: object, width: int = 28, lines: int = 2) -> str:
    """A label of any length, cut to fit an axis or a legend."""
    return textwrap.fill(str(label), width, max_lines=lines, placeholder="…")
