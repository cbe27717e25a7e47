"""Organ support: ventilation, high-flow oxygen and dialysis, which are on or off."""

from collections.abc import Mapping
from functools import cache

import ibis

from equipoise.sources.names import snake, vocabulary
from equipoise.sources.settings import SourceSettings

SUPPORTS: tuple[str, ...] = tuple(vocabulary("states"))
SUPPORT_CLASS = "organ_support"

# Of several entries at one moment, the first counts. A ventilator's mode is also charted for a
# mask, and at extubation.
_BREATHING = ("noninvasive_ventilation", "high_flow_oxygen", "unsupported", "invasive_ventilation")


@cache
def support_names() -> Mapping[str, str]:
    """Each spelling, as `snake` writes it, and the treatment that it means."""
    return {one: name for name, others in vocabulary("states").items() for one in (name, *others)}


def named_by_user(settings: SourceSettings) -> set[str]:
    in_studies = (one.name for one in settings.study_names if one.kind == "treatment")
    return set(map(snake, (*settings.treatment_names, *settings.treatment_classes, *in_studies)))


def support_named(text: str, settings: SourceSettings) -> str | None:
    """The support that a name means. A study of `crrt` is not widened to all dialysis."""
    found = support_names().get(snake(text))
    is_own = found not in (None, snake(text)) and snake(text) in named_by_user(settings)
    return None if is_own else found


def from_devices(rows: ibis.Table) -> ibis.Table:
    """Treatments from ids, `start` and `device`: a support, `unsupported`, or null if unknown.

    A patient breathes by one device at a time, so each entry of another one is a stop.
    """
    ids = [name for name in rows.columns if name.endswith("_id")]
    rows = rows.filter(rows.device.notnull())
    place = rows.device.cases(*((name, place) for place, name in enumerate(_BREATHING)))
    moments = rows.group_by([*ids, "start"]).aggregate(place=place.min())
    now = moments.place.cases(*enumerate(_BREATHING)).nullif("unsupported")
    moments = moments.mutate(now=now)
    moments = moments.mutate(before=moments.now.lag().over(group_by=ids, order_by="start"))
    running = moments.filter(moments.now.notnull())
    ended = moments.filter(moments.before != moments.now.fill_null(""))
    return ibis.union(
        running.select(*ids, "start", treatment="now", kind=ibis.literal("given")),
        ended.select(*ids, "start", treatment="before", kind=ibis.literal("stopped")),
    )
