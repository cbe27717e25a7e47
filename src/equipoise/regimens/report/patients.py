"""Table 1: who had each regimen."""

from equipoise.disclosure.summary import Shared
from equipoise.report.section import ReportContext, Section
from equipoise.report.sentences import write_section
from equipoise.report.table_one import table_one_exhibit


def patients_section(shared: Shared, context: ReportContext) -> Section:
    exhibit = table_one_exhibit("table_one", shared["table_one"])
    return write_section(__name__, context, [exhibit], {})
