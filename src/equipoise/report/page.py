"""HTML from the templates, with all text escaped and all figures embedded."""

import base64
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined


def render(template: str, **values: object) -> str:
    templates = Environment(
        loader=PackageLoader("equipoise.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals["embedded_figure"] = _embedded_figure
    return templates.get_template(template).render(values)


def _embedded_figure(folder: Path, name: str) -> str:
    """The SVG, which prints sharply, unless it is much larger than the PNG."""
    svg, png = ((folder / f"{name}.{suffix}").read_bytes() for suffix in ("svg", "png"))
    kind, content = ("svg+xml", svg) if len(svg) < 1.5 * len(png) else ("png", png)
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
