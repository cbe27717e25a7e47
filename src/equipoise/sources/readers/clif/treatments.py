"""CLIF's continuous and intermittent medications."""

from collections.abc import Mapping

import ibis

from equipoise.sources.contract import Events
from equipoise.sources.expressions import reason, trimmed
from equipoise.sources.readers.common_models.columns import decimal, optional


def infusions(tables: Mapping[str, ibis.Table]) -> list[Events]:
    """Each row is a rate or a stop. A check of the pump may come without a rate."""
    if "medication_admin_continuous" not in tables:
        return []
    rows = _administrations(tables["medication_admin_continuous"])
    says_nothing = rows.dose.isnull() & (rows.kind.isnull() | rows.kind.re_search("verif|other"))
    rows = rows.mutate(dropped=reason((says_nothing, "neither a rate nor a stop")))
    return [Events("medication_admin_continuous", rows, are_rates=True)]


def doses(tables: Mapping[str, ibis.Table]) -> list[Events]:
    if "medication_admin_intermittent" not in tables:
        return []
    rows = _administrations(tables["medication_admin_intermittent"])
    return [Events("medication_admin_intermittent", rows, are_rates=False)]


def _administrations(rows: ibis.Table) -> ibis.Table:
    # CLIF's categories have no cytotoxic drugs, so those are known by the site's own names.
    category = trimmed(rows.med_category).lower().replace("_", " ").nullif("").nullif("other")
    return rows.select(
        admission_id=rows.hospitalization_id,
        treatment=category.fill_null(optional(rows, "med_name")),
        start=rows.admin_dttm,
        dose=decimal(rows.med_dose),
        unit=rows.med_dose_unit,
        route=optional(rows, "med_route_category"),
        kind=trimmed(optional(rows, "mar_action_category")).lower().nullif(""),
        line=optional(rows, "med_order_id"),
    )
