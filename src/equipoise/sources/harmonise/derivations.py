"""Results that follow from others, such as a coma score from its parts."""

from collections.abc import Set

from equipoise.sources.dictionary import concept, concepts
from equipoise.sources.harmonise.workspace import literal
from equipoise.sources.settings import SourceSettings


def derivations(present: Set[str], settings: SourceSettings) -> list[str]:
    """Queries on the view `kept` for results that follow from others of the same moment."""
    queries = []
    ignored = {concept(name).name for name in settings.ignored_concepts}
    for entry in concepts().values():
        if entry.also and entry.name in present and entry.also not in ignored:
            queries.append(f"""
                SELECT line.* REPLACE ({literal(entry.also)} AS concept)
                FROM (FROM kept WHERE concept = {literal(entry.name)}) line
                ANTI JOIN (FROM kept WHERE concept = {literal(entry.also)}) wider
                USING (admission, time, value)""")
        parts = entry.sum_of or entry.percent_of
        forms = [_forms(part) for part in parts]
        if parts and all(present & own for own in forms) and entry.name not in ignored:
            names = _listed({entry.name}.union(*forms))
            terms = [f"max(value) FILTER (concept IN ({_listed(own)}))" for own in forms]
            formula = " + ".join(terms) if entry.sum_of else f"round({' * '.join(terms)} / 100, 6)"
            queries.append(f"""
                SELECT {literal(entry.name)} AS concept, admission, stay, time, available,
                    derived AS value, NULL::VARCHAR AS reason
                FROM (
                    SELECT admission, stay, time, max(available) AS available, {formula} AS derived
                    FROM kept WHERE concept IN ({names}) GROUP BY admission, stay, time
                    HAVING NOT bool_or(concept = {literal(entry.name)}))
                WHERE derived IS NOT NULL""")
    return queries


def _forms(name: str) -> set[str]:
    return {name, *(entry.name for entry in concepts().values() if entry.also == name)}


def _listed(names: Set[str]) -> str:
    return ", ".join(map(literal, sorted(names)))
