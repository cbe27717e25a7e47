"""OMOP's drug exposures, which are coded as products, under their ingredients' names."""

from collections.abc import Mapping

import ibis

from equipoise.sources.common_model_settings import OmopSettings
from equipoise.sources.contract import Events
from equipoise.sources.drugs import drug, ingredients, is_false_friend
from equipoise.sources.expressions import reason, trimmed
from equipoise.sources.names import vocabulary
from equipoise.sources.readers.common_models.columns import decimal, optional
from equipoise.sources.readers.omop.tables import are_mostly_dates, moment

Tables = Mapping[str, ibis.Table]

_MANY_UNNAMED = 0.05
_COUNTED = "tablet|capsule|suppositor|[0-9] ?(mg|mcg|g|meq|unt)( |$)"  # a product in pieces
_WEIGHT = "^(mg|mcg|ug|µg|g|gm|grams?|meq|units?|unt|iu)$"


def read(
    tables: Tables, settings: OmopSettings
) -> tuple[list[Events], ibis.Table | None, list[str]]:
    """The exposures, those that show who was treated when (if they have times), and notes."""
    if "drug_exposure" not in tables:
        return [], None, []
    rows = _with_names(tables)
    start, end = moment(rows, "drug_exposure_start"), moment(rows, "drug_exposure_end")
    is_given = rows.drug_type_concept_id.isin(settings.given_drug_types)
    is_dated_end = optional(rows, "drug_exposure_end_datetime", "timestamp").isnull()
    end = (is_dated_end & (end < start)).ifelse(start, end)
    unit = optional(rows, "dose_unit_source_value")
    quantity = decimal(optional(rows, "quantity", "float64"))
    # Beside the unit of a tablet's strength, the quantity may count either tablets or that unit.
    name = rows.name.lower()
    is_counted = name.re_search(_COUNTED) & ~name.contains("ml")
    is_unclear = (is_counted & trimmed(unit).lower().re_search(_WEIGHT)).fill_null(False)
    exposures = rows.select(
        patient_id=rows.person_id,
        visit=optional(rows, "visit_occurrence_id", "int64"),
        treatment=rows.name,
        kind=is_given.ifelse("given", "ordered"),
        start=start,
        end=end,
        # A quantity without a unit counts tablets or vials, and conversions write 0 for unknown.
        dose=(unit.notnull() & ~is_unclear).ifelse(quantity.nullif(0), ibis.null("float64")),
        unit=unit,
        route=optional(rows, "route_concept_id", "int64").cases(
            *vocabulary("omop")["routes"].items(), else_=optional(rows, "route_source_value")
        ),
        dropped=reason((~is_given & (end < start), "stopped before it was due to start")),
    )
    best = rows.filter(is_given), exposures.filter(exposures.kind == "given")
    notes = ["OMOP has no infusion rates, and does not mark fluid boluses."]
    if not best[0].count().execute():
        notes.append(
            "No drug is of a type in data_engineering.omop.given_drug_types: all count as ordered."
        )
        best = rows, exposures
    if has_dates := are_mostly_dates(best[0], "drug_exposure_start"):
        notes.append("Most drugs have a date without a time of day, which no hourly study can use.")
    unnamed = rows.name.startswith("concept ").ifelse(1, 0).mean().execute()
    if unnamed is not None and unnamed > _MANY_UNNAMED:
        notes.append(
            f"{unnamed:.0%} of the drug rows have only a concept id, so studies miss those drugs. "
            "Add the vocabulary's tables concept and concept_ancestor to the site."
        )
    events = Events("drug_exposure", exposures, ingredients=_ingredients(tables))
    return [events], None if has_dates else best[1], notes


def _with_names(tables: Tables) -> ibis.Table:
    """A product's name says more than its ingredient, as in `lidocaine / epinephrine`."""
    rows, infused = tables["drug_exposure"], vocabulary("omop")["ingredients"]
    ids = rows.drug_concept_id
    if "concept" in tables:
        concepts = tables["concept"].filter(ibis._.concept_id != 0)
        rows = rows.left_join(concepts, ids == concepts.concept_id)
    if "concept_ancestor" in tables:
        links = tables["concept_ancestor"]
        links = links.filter(links.ancestor_concept_id.isin(list(infused)))
        links = links.group_by("descendant_concept_id").agg(parent=links.ancestor_concept_id.min())
        rows = rows.left_join(links, rows.drug_concept_id == links.descendant_concept_id)
    written = optional(rows, "drug_source_value")
    parent = optional(rows, "parent", "int64").fill_null(rows.drug_concept_id)
    ingredient = parent.cases(*infused.items()) + (" " + written).fill_null("")
    unnamed = "concept " + rows.drug_concept_id.nullif(0).cast("string")
    words = written.re_search("[A-Za-z]").ifelse(written, ibis.null("string"))
    name = ibis.coalesce(optional(rows, "concept_name"), ingredient, words, unnamed, written)
    return rows.mutate(name=name)


def _ingredients(tables: Tables) -> dict[str, list[str]]:
    """So that `metformin 500 MG` is metformin, and a combination counts as each of its drugs."""
    concepts, links = tables.get("concept"), tables.get("concept_ancestor")
    if concepts is None or links is None or "concept_class_id" not in concepts.columns:
        return {}
    used = tables["drug_exposure"].select("drug_concept_id").distinct()
    products = used.join(concepts, used.drug_concept_id == concepts.concept_id)
    products = products.select("drug_concept_id", product=products.concept_name)
    parents = concepts.filter(concepts.concept_class_id == "Ingredient")
    parents = parents.select(parent=parents.concept_id, ingredient=parents.concept_name)
    pairs = products.join(links, products.drug_concept_id == links.descendant_concept_id)
    pairs = pairs.join(parents, pairs.ancestor_concept_id == parents.parent)
    found = pairs.select("product", "ingredient").distinct().to_pandas()
    return {
        str(product): _drugs_in(str(product), sorted(names))
        for product, names in found.groupby("product")["ingredient"]
        if not is_false_friend(str(product))
    }


def _drugs_in(product: str, names: list[str]) -> list[str]:
    """The product's own name stands for the drugs that we know, since it also tells the route."""
    text = product if ingredients(product)[0].known else " / ".join(names)
    known = " ".join(one.name for one in ingredients(text) if one.known)
    others = [name for name in names if not drug(name).known and name.lower() not in known]
    return [text, *others] if known else others or [text]
