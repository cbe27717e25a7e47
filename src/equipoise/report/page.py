"""The report: one HTML file that needs no network."""

import base64
from collections.abc import Mapping
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from equipoise.report.outcome import PipelineOutcome, Provenance
from equipoise.report.studies import CHAPTERS


def render_report(outcomes: Mapping[str, PipelineOutcome], provenance: Provenance) -> str:
    templates = Environment(
        loader=PackageLoader("equipoise.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    chapters = [
        (chapter, [outcomes[name] for name in chapter.pipelines if name in outcomes])
        for chapter in CHAPTERS
    ]
    return templates.get_template("report.html").render(
        chapters=chapters, run=provenance, embedded_figure=_embedded_figure
    )


def _embedded_figure(folder: Path, name: str) -> str:
    """The SVG, which prints sharply, unless it is much larger than the PNG."""
    svg, png = ((folder / f"{name}.{suffix}").read_bytes() for suffix in ("svg", "png"))
    kind, content = ("svg+xml", svg) if len(svg) < 1.5 * len(png) else ("png", png)
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
