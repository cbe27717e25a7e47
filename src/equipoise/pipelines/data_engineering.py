"""From the sites' own records to the canonical tables, and what the report says about them."""

from kedro.pipeline import Node, Pipeline

from equipoise.overview.context import note_the_sites
from equipoise.overview.report.concepts import concepts_section
from equipoise.overview.report.patients import patients_section
from equipoise.overview.report.sites import sites_section
from equipoise.overview.summaries import summarise_records
from equipoise.pipelines.wiring import CONTEXT, SMALL_COUNTS, reported, summarised
from equipoise.sources.harmonise import Canonical, harmonise

_OWN = "params:data_engineering"


def create_pipeline() -> Pipeline:
    tables = ["admissions", "stays", "treatments", "measurements"]
    tables += ["concept_profile", "row_counts", "site_notes"]
    nodes = [
        Node(
            harmonise, ["hospital_records", _OWN], list(Canonical._fields), name="harmonise_records"
        ),
        Node(
            note_the_sites,
            ["hospital_records", "params:min_count"],
            [CONTEXT, SMALL_COUNTS],
            name="note_the_sites",
        ),
        *summarised(summarise_records, [*tables, SMALL_COUNTS], "records"),
        *sections(),
    ]
    return Pipeline(nodes, namespace="data_engineering", prefix_datasets_with_namespace=False)


def sections() -> list[Node]:
    return [
        reported(sites_section, ["records_shared", _OWN], "sites"),
        reported(patients_section, ["records_shared"], "patients"),
        reported(concepts_section, ["records_shared"], "concepts"),
    ]
