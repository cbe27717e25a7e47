"""SOFA at the end of each hour of a stay, from the worst of the 24 hours before.

After Vincent et al., "The SOFA (Sepsis-related Organ Failure Assessment) score to describe organ
dysfunction/failure".
"""

from equipoise.sources.derived.inputs import (
    END_OF_HOUR,
    HOUR,
    URINE_GAP,
    hours_of,
    running,
    seconds,
)
from equipoise.sources.dictionary import concept, concepts, held_treatments
from equipoise.sources.drugs import norepinephrine_equivalent

# A point for each limit that a result passes.
_LIMITS = {
    "platelets": ("<", (150, 100, 50, 20)),
    "bilirubin": (">=", (1.2, 2, 6, 12)),
    "map": ("<", (70,)),
    "gcs": ("<", (15, 13, 10, 6)),
    "creatinine": (">=", (1.2, 2, 3.5, 5)),
    "pf_ratio": ("<", (400, 300, 200, 100)),
}
# Each part without any treatment's records, and what it is with them.
_PARTS = {
    "sofa_respiratory": "CASE WHEN pf_ratio > 2 THEN 2 ELSE pf_ratio END",
    "sofa_coagulation": "platelets",
    "sofa_liver": "bilirubin",
    "sofa_cardiovascular": "map",
    "sofa_neurological": "gcs",
    "sofa_renal": "greatest(creatinine, urine)",
}
_TREATED = {
    "sofa_respiratory": f"greatest({_PARTS['sofa_respiratory']}, ventilated_ratio)",
    "sofa_cardiovascular": "greatest(map, vasopressor)",
    "sofa_neurological": "testable_gcs",
}
_WORST = [*_LIMITS, "vasopressor", "ventilated_ratio", "testable_gcs"]


def sofa_scores() -> str:
    """`admission, stay, time`, and a column for each concept whose name begins with `sofa`."""
    by_hour = ", ".join(f"max(points) FILTER (item = '{name}') AS {name}" for name in _WORST)
    by_day = ", ".join(f"max({name}) OVER day AS {name}" for name in _WORST)
    names = [name for name in concepts() if name.startswith("sofa")]
    return f"""
        WITH items AS (
            SELECT stay, floor((known - {seconds("admitted")}) / {HOUR})::BIGINT + 1 AS hour,
                known, item, points
            FROM ({_points()}) JOIN scored_stays USING (course) WHERE hour BETWEEN -22 AND hours
            -- Support that ended before the stay is none of its own, and no study of it sees that.
            AND (item <> 'ventilated_ratio' OR until > {seconds("admitted")})
            UNION ALL {_drug_points()}
            UNION ALL SELECT stay, unnest(generate_series(1, hours)), NULL, NULL, NULL
            FROM scored_stays),
        hourly AS (
            SELECT stay, hour, {by_hour},
                arg_max(points, known) FILTER (item = 'urine') AS urine
            FROM items GROUP BY stay, hour),
        worst AS (
            -- Urine is a day's total already, so its latest counts and not its worst.
            SELECT stay, hour, {by_day}, last(urine IGNORE NULLS) OVER lately AS urine
            FROM hourly WINDOW
                day AS (PARTITION BY stay ORDER BY hour RANGE 23 PRECEDING),
                lately AS (PARTITION BY stay ORDER BY hour RANGE {URINE_GAP // HOUR} PRECEDING))
        SELECT admission, stay, {END_OF_HOUR} AS time,
            {", ".join(f"{_formula(name)} AS {name}" for name in names)}
        FROM worst JOIN scored_stays USING (stay) WHERE hour > 0"""


def _formula(name: str) -> str:
    """A part that was not observed is null, and adds nothing to the total."""
    held, whole = concept(name).holds, name.partition("_without_")[0]
    parts = {
        part: _TREATED[part] if set(held) & set(concept(part).holds) else measured
        for part, measured in _PARTS.items()
    }
    if whole in parts:
        return parts[whole]
    if whole == "sofa":
        total = " + ".join(f"coalesce({part}, 0)" for part in parts.values())
        return f"CASE WHEN coalesce({', '.join(parts.values())}) IS NOT NULL THEN {total} END"
    return " + ".join(f"({part} IS NOT NULL)::INTEGER" for part in parts.values())


def _points() -> str:
    def passed(name: str) -> str:
        side, limits = _LIMITS[name]
        return " + ".join(f"(round(value, 4) {side} {limit})::INTEGER" for limit in limits)

    cases = " ".join(f"WHEN '{name}' THEN {passed(name)}" for name in _LIMITS)
    ratios = "(SELECT *, ratio AS value FROM gases)"
    return f"""
        SELECT course, known, concept AS item, CASE concept {cases} END AS points,
            NULL::BIGINT AS until
        FROM results WHERE concept IN {tuple(_LIMITS)}
        UNION ALL SELECT course, known, 'pf_ratio', {passed("pf_ratio")}, NULL FROM {ratios}
        UNION ALL SELECT course, known, 'ventilated_ratio', {passed("pf_ratio")}, ventilated_until
        FROM {ratios}
        UNION ALL SELECT course, known, 'testable_gcs', {passed("gcs")}, NULL FROM results coma
        WHERE concept = 'gcs' AND NOT {_tube_took_voice()}
        UNION ALL SELECT course, known, 'urine',
            CASE WHEN ml_24 < 200 THEN 4 WHEN ml_24 < 500 THEN 3 ELSE 0 END, NULL
        FROM urine_windows WHERE ml_24 IS NOT NULL"""


def _tube_took_voice() -> str:
    """As the source says. Where it does not, a silent patient on a ventilator has a tube."""

    def silent(name: str) -> str:
        return f"""EXISTS (
            FROM results voice WHERE voice.concept = '{name}' AND voice.value = 1
            AND voice.course = coma.course AND voice.taken = coma.taken
            AND voice.known <= coma.known)"""

    return f"""({silent("gcs_verbal_tube")} OR {silent("gcs_verbal")}
        AND NOT {silent("gcs_verbal_none")}
        AND {running("invasive_ventilation", "coma", "taken")})"""


def _drug_points() -> str:
    """A drug at an unknown or implausible rate scores the least that it can."""
    drugs = held_treatments()["vasopressor"]
    known = {name: found for name in drugs if (found := norepinephrine_equivalent(name))}
    highest = " ".join(f"WHEN '{name}' THEN {one.highest}" for name, one in known.items())
    factors = " ".join(f"WHEN '{name}' THEN {one.factor}" for name, one in known.items())
    return f"""
        SELECT stay, hour, NULL, 'vasopressor', CASE treatment
            WHEN 'dobutamine' THEN 2
            WHEN 'dopamine' THEN CASE WHEN rate > 15 THEN 4 WHEN rate > 5 THEN 3 ELSE 2 END
            ELSE CASE WHEN rate > 0.1 THEN 4 ELSE 3 END END
        FROM (
            SELECT *, round(CASE WHEN unit = 'mcg/kg/min' THEN dose
                    WHEN norepinephrine_rate IS NOT NULL -- by the row's own weight, if it has one
                    THEN norepinephrine_rate / CASE treatment {factors} END
                    WHEN unit = 'mcg/min' AND weighed <= {seconds(END_OF_HOUR)} THEN dose / weight
                END, 6) AS per_kg,
                CASE WHEN per_kg <= CASE treatment {highest} END THEN per_kg END AS rate
            FROM ({hours_of(drugs)}) LEFT JOIN body_weights USING (course))"""
