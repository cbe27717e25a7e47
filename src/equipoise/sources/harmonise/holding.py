"""How long a rate or a state lasts that was charted as a point in time.

It holds until the treatment's next row, whichever of the spell's stays that is in, for up to twice
the usual gap. Where only changes and stops are charted, silence means no change, and it holds for
days. Both are learnt for each treatment from its own rows, and for each hospital that has enough.
A last row holds as long as any other, or the present would tell whether a row is yet to come.
"""

from pathlib import Path

import pandas as pd

from equipoise.sources.harmonise.windows import INSTANT, windows
from equipoise.sources.harmonise.workspace import Workspace, scan

STOP = "a stop, or a dose of zero"
PUSH = "a push, not an infusion"
REPLACED = "replaced by another row of the same moment"

_LONGEST_SILENCE = 72  # hours; after that, a stop went uncharted
_ENOUGH_GAPS = 10  # to know a hospital's habit
_ENOUGH_IN_COURSE = 3  # a course with fewer gaps may be two courses
_HOURLY = 2  # hours; where hardly any gap is longer, the rate is charted even if it is steady


def store_spells(admissions: pd.DataFrame, stays: pd.DataFrame, workspace: Workspace) -> None:
    """The look-up tables of `held`."""
    left = admissions.groupby("spell")["discharged"].transform("max")
    hospitals = stays.get("hospital", stays["site"]).groupby(stays["admission"]).first()
    spells = admissions[["admission", "spell", "died"]].assign(
        spell_end=left.clip(upper=admissions["death_time"]),
        hospital=admissions["admission"].map(hospitals).astype("str"),
    )
    workspace.store("spells", spells)
    # Stays that begin together each have a clock of their own.
    is_tied = stays.duplicated(["spell", "admitted"], keep=False)
    workspace.store("tied_stays", pd.DataFrame({"own_clock": stays.loc[is_tied, "stay"]}))
    in_order = stays.sort_values(["spell", "admitted", "stay"])
    workspace.store("spell_windows", windows(in_order, "spell", "stay"))


def held(file: Path, workspace: Workspace) -> Path:
    """The rows of `treatments.write_treatments`, with an `end` for each point that holds."""
    rows = scan([file])
    if not workspace.rows(f"SELECT 1 FROM {rows} WHERE may_hold AND reason IS NULL LIMIT 1"):
        return file
    rows = _without_pushes(rows, workspace)
    # A bolus on top of an infusion does not end it.
    is_charted = f"""coalesce(kind = 'given'
        AND (reason = '{STOP}' OR (reason IS NULL AND (may_hold OR is_rate)))
        AND treatment IN (SELECT treatment FROM {rows} WHERE may_hold AND reason IS NULL), false)"""
    _store_gaps(f"SELECT * FROM {rows} WHERE {is_charted}", workspace)
    columns = ", ".join(f'ended."{name}"' for name, *_ in workspace.rows(f"DESCRIBE FROM {rows}"))
    return workspace.write(f"""
        WITH habits AS ({_habits(workspace.settings.rate_holds_for)}),
        reached AS (
            SELECT *, is_point AND (is_rate OR is_state) AS holds, least(
                following,
                start + if(by_change, greatest({_LONGEST_SILENCE}, 3 * usual), hours),
                CASE WHEN spell_end > start THEN spell_end END) AS reach
            FROM gaps LEFT JOIN habits USING (treatment, place)),
        timed AS (
            SELECT * REPLACE (
                CASE WHEN holds THEN reach ELSE "end" END AS "end",
                CASE WHEN holds AND gap = 0 THEN '{REPLACED}' ELSE reason END AS reason)
            FROM reached),
        ended AS (
            SELECT timed.* REPLACE (coalesce(stay, found.key) AS stay)
            FROM timed LEFT JOIN spell_windows found
            ON found.parent = CASE WHEN stay IS NULL THEN spell END
            AND start >= found.after AND start < found.closes AND "end" > found.admitted)
        SELECT {columns} FROM ended UNION ALL SELECT * FROM {rows} WHERE NOT {is_charted}""")


def _without_pushes(rows: str, workspace: Workspace) -> str:
    """Where infusions mostly have a length, one with no dose that ends as it starts is a push."""
    ((mostly_last,),) = workspace.rows(f"""
        SELECT avg(("end" > start)::INTEGER) >= 0.5 FROM {rows}
        WHERE treatment_class = 'vasopressor' AND kind = 'given' AND reason IS NULL""")
    reason = f"coalesce(reason, CASE WHEN is_brief THEN '{PUSH}' END)"
    return f"(SELECT * REPLACE ({reason} AS reason) FROM {rows})" if mostly_last else rows


def _store_gaps(charted: str, workspace: Workspace) -> None:
    """Each row's hours to the next of its line, or to another line's if its own has no more."""
    course = "treatment, spell, own_clock"
    workspace.run(f"""
        CREATE OR REPLACE TABLE gaps AS
        WITH placed AS (
            SELECT *, reason IS NOT NULL AS is_stop, may_hold AND reason IS NULL AS is_point
            FROM ({charted}) JOIN spells USING (admission)
            LEFT JOIN tied_stays ON stay = own_clock),
        followed AS (
            SELECT *, coalesce(
                lead(start) OVER (
                    PARTITION BY {course}, line
                    -- At one moment, an old rate comes before a stop, and that before a new start.
                    ORDER BY start, CASE WHEN is_stop THEN 1 WHEN begins THEN 2 ELSE 0 END,
                        "end", dose NULLS FIRST, unit, norepinephrine_rate, route, stay, admission),
                min(start) OVER (
                    PARTITION BY {course} ORDER BY start
                    RANGE BETWEEN {INSTANT} FOLLOWING AND UNBOUNDED FOLLOWING)) AS following
            FROM placed),
        measured AS (
            SELECT *, CASE WHEN is_point THEN round(following - start, 6) END AS gap FROM followed)
        SELECT *, CASE WHEN count(nullif(gap, 0)) OVER (PARTITION BY treatment, hospital)
            >= {_ENOUGH_GAPS} AND hospital IS NOT NULL THEN hospital ELSE '' END AS place
        FROM measured""")


def _habits(least_hours: float) -> str:
    """How each treatment is charted. Each course has one vote, however often it was titrated.

    A treatment without a unit is a state, such as ventilation, if it is charted again and again
    as on, or is ever charted as off. Otherwise its rows are events or doses. A course that may have
    run until death needs no stop, and says nothing about whether stops are charted.
    """
    return f"""
        WITH courses AS (
            SELECT treatment, place, count(nullif(gap, 0)) AS n,
                quantile_disc(nullif(gap, 0), 0.5) AS typical,
                CASE WHEN max(start) FILTER (is_stop) = max(start) THEN 1
                    WHEN bool_or(died AND spell_end - start <= {_LONGEST_SILENCE}) THEN NULL
                    ELSE 0 END AS is_stopped
            FROM gaps GROUP BY treatment, place, spell, own_clock HAVING bool_or(is_point)),
        votes AS (
            SELECT treatment, place, 3 * sum(is_stopped) >= 2 * count(is_stopped) AS has_stops,
                coalesce(
                    quantile_disc(typical, 0.75) FILTER (n >= {_ENOUGH_IN_COURSE}),
                    quantile_disc(typical, 0.5), 0) AS usual
            FROM courses GROUP BY ALL)
        SELECT treatment, place, usual,
            greatest({least_hours}, least(2 * usual, {_LONGEST_SILENCE})) AS hours,
            has_stops AND NOT (count(nullif(gap, 0)) >= {_ENOUGH_GAPS} AND (
                avg((abs(gap - usual) <= usual / 5)::INTEGER) FILTER (gap > 0) >= 0.5
                OR avg((gap <= {_HOURLY})::INTEGER) FILTER (gap > 0) >= 0.95)) AS by_change,
            2 * count(nullif(gap, 0)) >= count(*) FILTER (is_point)
                AND (bool_or(is_stop) OR coalesce(max(dose), 1) = 1) AS is_state
        FROM gaps JOIN votes USING (treatment, place)
        GROUP BY treatment, place, usual, has_stops"""
