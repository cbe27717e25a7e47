"""The stage of acute kidney injury, after the KDIGO guideline of 2012."""

from equipoise.sources.derived.inputs import (
    END_OF_HOUR,
    HOUR,
    URINE_GAP,
    hours_of,
    running,
    seconds,
)

_WEEK = 7 * 24 * HOUR


def aki_stages() -> str:
    """`admission, stay, time`, and a column for the stage with and without dialysis.

    There is a row whenever a creatinine or a urine entry becomes known or dialysis begins, and
    hourly until dialysis has ended.
    """
    return f"""
        WITH moments AS (
            SELECT course, admission, stay, known, max(time) AS time,
                bool_or(is_result) AS is_result
            FROM (
                SELECT course, admission, stay, known, available AS time, true AS is_result
                FROM results WHERE concept IN ('creatinine', 'urine')
                UNION ALL SELECT course, admission, stay, began, start, false
                FROM support WHERE treatment = 'dialysis'
                UNION ALL
                SELECT course, admission, stay, {seconds(END_OF_HOUR)}, {END_OF_HOUR}, false
                FROM ({hours_of(["dialysis"], after=1)}) WHERE hour > 0)
            GROUP BY ALL),
        staged AS (
            SELECT moments.*, {running("dialysis", "moments", "known")} AS is_dialysed, greatest(
                CASE WHEN moments.known - blood.known <= {_WEEK} THEN blood.stage END,
                CASE WHEN moments.known - urine.known <= {URINE_GAP} THEN urine.stage END) AS stage
            FROM moments
            ASOF LEFT JOIN ({_by_creatinine()}) blood
                ON moments.course = blood.course AND moments.known >= blood.known
            ASOF LEFT JOIN ({_by_urine()}) urine
                ON moments.course = urine.course AND moments.known >= urine.known)
        SELECT admission, stay, time, CASE WHEN is_dialysed THEN 3 ELSE stage END AS aki_stage,
            -- The very times of the other rows would tell of dialysis.
            CASE WHEN is_result THEN stage END AS aki_stage_without_dialysis
        FROM staged"""


def _by_creatinine() -> str:
    """The stage of the newest sample, against the lowest of those before it that were known."""
    return f"""
        WITH samples AS (
            SELECT DISTINCT course, taken, known, value FROM results WHERE concept = 'creatinine'),
        rises AS (
            SELECT now.course, now.taken, now.known, now.value,
                round(now.value / min(earlier.value), 4) AS factor,
                round(now.value - min(earlier.value) FILTER (
                    now.taken - earlier.taken <= {48 * HOUR}), 4) AS rise
            FROM samples now LEFT JOIN samples earlier ON now.course = earlier.course
            AND earlier.taken < now.taken AND earlier.taken >= now.taken - {_WEEK}
            AND earlier.known <= now.known
            GROUP BY now.course, now.taken, now.known, now.value),
        stages AS (
            SELECT *, CASE
                WHEN factor >= 3 OR value >= 4 AND (factor >= 1.5 OR rise >= 0.3) THEN 3
                WHEN factor >= 2 THEN 2
                WHEN factor >= 1.5 OR rise >= 0.3 THEN 1
                ELSE 0 END AS stage
            FROM rises)
        -- A slow result must not replace one that was drawn after it.
        SELECT DISTINCT course, known,
            max(4 * taken + stage) OVER (PARTITION BY course ORDER BY known) & 3 AS stage
        FROM stages"""


def _by_urine() -> str:
    """Until a weight is known, only anuria can be told."""
    return """
        SELECT course, known, CASE
            WHEN ml_12 = 0 OR ml_24 < round(0.3 * 24 * kg, 3) THEN 3
            WHEN ml_12 < round(0.5 * 12 * kg, 3) THEN 2
            WHEN ml_6 < round(0.5 * 6 * kg, 3) THEN 1
            WHEN kg IS NOT NULL THEN 0 END AS stage
        FROM (
            SELECT *, CASE WHEN weighed <= known THEN weight END AS kg
            FROM urine_windows LEFT JOIN body_weights USING (course))"""
