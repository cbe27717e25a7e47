"""A section's words come from a template that lies beside the module that makes the section.

Each piece of text is a call block, and its lines are joined:

    {% call title() %}Prognosis{% endcall %}
    {% call exhibit("prognosis", "Outcome by regimen") %}How to read it.{% endcall %}
    {% call finding() %}Of {{ tested | plural("group") }}, …{% endcall %}

Likewise `limit`, `method`, `departure` and `tripod(item)`. The functions of `formats` are filters
and functions there. `too_few` reads "fewer than 5", and `hides` is false if every count is shown.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from equipoise.disclosure.rule import SmallCounts
from equipoise.report import formats
from equipoise.report.section import Exhibit, ReportContext, Section
from equipoise.shipped import PACKAGE

_FORMATS = "number percent ratio p_value interval records heading listing plural"
_LISTS = {"finding": "findings", "limit": "limits", "method": "methods", "departure": "departures"}


def write_section(
    module: str,
    context: ReportContext,
    exhibits: Sequence[Exhibit],
    values: Mapping[str, Any],
    **further: Any,
) -> Section:
    """Fill the template of `module` (its `__name__`) with `values`.

    The template also gets `context`, and `tables` with each exhibit's table. `further` holds the
    section's metrics, curves and files.
    """
    texts: dict[str, list[tuple[Any, ...]]] = defaultdict(list)

    def collector(kind: str) -> Callable[..., str]:
        def collect(*labels: str, caller: Callable[[], str]) -> str:
            texts[kind].append((*labels, re.sub(r"\s+", " ", caller()).strip()))
            return ""

        return collect

    template = _templates().get_template("/".join(module.split(".")[1:]) + ".jinja")
    template.render(
        {kind: collector(kind) for kind in ("title", "exhibit", "tripod", *_LISTS)},
        context=context,
        tables={exhibit.name: exhibit.table for exhibit in exhibits},
        hides=SmallCounts(context.min_count).is_small(1),
        too_few=f"fewer than {context.min_count}",
        **values,
    )
    words = {name: {"title": title, "caption": text} for name, title, text in texts["exhibit"]}
    lists: dict[str, Any] = {
        field: [text for (text,) in texts[kind] if text] for kind, field in _LISTS.items()
    }
    return Section(
        context,
        texts["title"][0][0],
        [replace(exhibit, **words[exhibit.name]) for exhibit in exhibits],
        tripod=dict(texts["tripod"]),
        **lists,
        **further,
    )


@cache
def _templates() -> Environment:
    """Plain text: the page escapes it."""
    templates = Environment(
        loader=FileSystemLoader(PACKAGE), undefined=StrictUndefined, extensions=["jinja2.ext.do"]
    )
    functions = {name: getattr(formats, name) for name in _FORMATS.split()}
    templates.filters |= functions
    templates.globals |= functions
    templates.tests["blank"] = pd.isna
    return templates
