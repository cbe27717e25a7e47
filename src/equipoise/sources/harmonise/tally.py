"""What became of every row, and when losing rows stops the run."""

from collections import Counter
from collections.abc import Mapping
from enum import StrEnum

import pandas as pd

from equipoise.errors import InputError

KEPT = "kept"


class Fault(StrEnum):
    """Reasons that point to something wrong with the data. Others are expected."""

    NO_ID = "no id"
    NO_TIME = "no time"
    NO_NAME = "no name or code"
    BACKWARDS = "ends before it starts"
    UNKNOWN_ID = "unknown or dropped stay, admission or patient"
    OUTSIDE = "more than 24 hours outside its admission"
    NOT_A_NUMBER = "value is missing or not a number"
    UNKNOWN_UNIT = "unknown unit"
    OUT_OF_RANGE = "outside the plausible range"
    NEGATIVE_DOSE = "negative dose"
    UNKNOWN_KIND = "neither given, ordered nor withheld"
    NO_ICD_VERSION = "ICD version is neither 9 nor 10"


ADVICE = {
    Fault.UNKNOWN_ID: "Check that the tables spell their ids alike.",
    Fault.OUTSIDE: "Check that all tables' times are on one clock.",
    Fault.OUT_OF_RANGE: "Check the units.",
    Fault.UNKNOWN_KIND: "Write `kind` as given, ordered, stopped or not given.",
}


class Tally:
    """One site's rows by table and reason."""

    def __init__(self, origins: Mapping[str, str], max_dropped_share: float) -> None:
        self._origins, self._max_share = origins, max_dropped_share
        self._rows: Counter[tuple[str, str]] = Counter()
        self._remarks: Counter[tuple[str, str]] = Counter()

    def origin(self, table: str) -> str:
        return self._origins.get(table, table)

    def add(self, table: str, reason: str | None, rows: int) -> None:
        """Count rows that were dropped for a reason, or kept if there is none."""
        self._rows[table, str(reason or KEPT)] += int(rows)

    def remark(self, table: str, remark: str, rows: int) -> None:
        """Count rows that were kept in spite of a flaw."""
        self._remarks[table, remark] += int(rows)

    def refuse_if_mostly(self, faulty: int, rows: int, problem: str) -> None:
        if faulty > self._max_share * rows:
            raise InputError(
                f"{problem} That is {faulty:,} of {rows:,} rows, more than "
                f"data_engineering.max_dropped_share ({self._max_share:g}) allows."
            )

    def check(self, table: str) -> None:
        """Stop if faults would drop most of the rows that were not dropped on purpose."""
        faults = Counter({fault: self._rows[table, fault] for fault in Fault})
        worst = faults.most_common(1)[0][0]
        self.refuse_if_mostly(
            faults.total(),
            faults.total() + self._rows[table, KEPT],
            f"Most of {self.origin(table)} would be dropped, chiefly as: {worst}. "
            f"{ADVICE.get(worst, '')}".rstrip(),
        )

    def table(self) -> pd.DataFrame:
        """`table, reason, rows, dropped`. Kept and dropped rows add up; remarks are extra."""
        rows = [(*key, count, key[1] != KEPT) for key, count in self._rows.items() if count]
        rows += [(*key, count, False) for key, count in self._remarks.items() if count]
        table = pd.DataFrame(sorted(rows), columns=["table", "reason", "rows", "dropped"])
        return table.astype({"table": "str", "reason": "str", "rows": "int64", "dropped": "bool"})
