"""eICU-CRD 2.0. Its times are minutes from the start of each unit stay."""

from equipoise.sources.contract import Format, Records, Source
from equipoise.sources.readers.eicu import measurements, patients, support, treatments
from equipoise.sources.readers.eicu.tables import NEEDED_FOR, TABLES


def read(source: Source) -> Records:
    stays, admissions = patients.stays_and_admissions(source)
    readings, skipped = measurements.read(source)
    absent = (name for name in NEEDED_FOR if name not in source.tables)
    return Records(
        stays=stays,
        admissions=admissions,
        stays_table="patient",
        admissions_table="patient (hospital admissions)",
        measurements=readings,
        treatments=[*treatments.read(source), *support.read(source.tables)],
        diagnoses=patients.diagnoses(source),
        comfort_care=patients.comfort_care(source),
        times_from_stay=True,
        skipped=skipped,
        notes=[
            "eICU has no dates, so the time between a patient's admissions is unknown, and with it "
            "readmission. Within a year, they are ordered by age, and a death comes last.",
            *treatments.notes(source),
            *(f"There is no table {name}, which holds {NEEDED_FOR[name]}." for name in absent),
        ],
    )


FORMAT = Format(
    "eicu",
    tables=lambda _: TABLES,
    read=read,
    recognise=lambda names, _: (
        # Many extracts have a table of that name.
        sum(spec.name in names for spec in TABLES if spec.name != "treatment") >= 3
        or {"patient", "infusiondrug"} <= set(names)
    ),
)
