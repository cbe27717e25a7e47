"""From the sites' own records to the canonical tables, and what the report says about them."""

from kedro.pipeline import Node, Pipeline

from equipoise.sources.harmonise import Canonical, harmonise
from equipoise.sources.sections.concepts import describe_concepts
from equipoise.sources.sections.patients import describe_patients
from equipoise.sources.sections.sites import describe_sites
from equipoise.sources.sites import report_context


def create_pipeline() -> Pipeline:
    nodes = [
        Node(
            harmonise,
            ["hospital_records", "params:data_engineering"],
            list(Canonical._fields),
            name="harmonise_records",
        ),
        Node(
            report_context,
            ["hospital_records", "params:min_count"],
            "report_context",
            name="note_the_sites",
        ),
        Node(
            describe_sites,
            [
                *("admissions", "stays", "treatments", "row_counts", "site_notes"),
                *("params:data_engineering", "report_context"),
            ],
            "sites_section",
            name="describe_sites",
        ),
        Node(
            describe_patients,
            ["stays", "report_context"],
            "patients_section",
            name="describe_patients",
        ),
        Node(
            describe_concepts,
            ["concept_profile", "admissions", "report_context"],
            "concepts_section",
            name="describe_concepts",
        ),
    ]
    return Pipeline(nodes, namespace="data_engineering", prefix_datasets_with_namespace=False)
