"""Will a model that warns of a treatment's onset work at another hospital?"""

from kedro.pipeline import Node, Pipeline

from equipoise.onset.coefficients import risk_curves, wald_tests
from equipoise.onset.cohort import select_cohort
from equipoise.onset.evaluation import evaluate_models
from equipoise.onset.fitting import fit_pooled_models, fit_site_models
from equipoise.onset.habits import measuring_habits
from equipoise.onset.hourly import calibrate_hourly, evaluate_hourly
from equipoise.onset.sampling import sample_times
from equipoise.onset.sections.checks import checks_section
from equipoise.onset.sections.cohort import cohort_section
from equipoise.onset.sections.habits import habits_section
from equipoise.onset.sections.learned import learned_section
from equipoise.onset.sections.methods import models_section
from equipoise.onset.sections.transfer import transfer_section
from equipoise.onset.sections.usefulness import calibration_section, ward_section
from equipoise.onset.table_one import describe_cohorts
from equipoise.onset.terms import build_features
from equipoise.onset.units import suspect_units

_OWN = "params:onset_generalization"


def create_pipeline() -> Pipeline:
    return Pipeline(
        [*_modelling(), *_evaluating(), *sections()],
        namespace="onset_generalization",
        prefix_datasets_with_namespace=False,
    )


def _modelling() -> list[Node]:
    return [
        Node(
            select_cohort,
            ["stays", "treatments", "site_notes", f"{_OWN}.treatment", f"{_OWN}.cohort"],
            ["onset_cohort", "onset_flow"],
            name="select_stays_at_risk",
        ),
        Node(
            describe_cohorts,
            ["onset_cohort", "measurements", "params:min_count"],
            "onset_table_one",
            name="describe_cohorts",
        ),
        Node(
            sample_times,
            [
                "onset_cohort",
                f"{_OWN}.controls",
                f"{_OWN}.horizons",
                f"{_OWN}.headline_horizon",
                f"{_OWN}.cohort",
                f"{_OWN}.sampling",
                "params:seed",
            ],
            "onset_design",
            name="align_cases_and_controls",
        ),
        Node(
            build_features,
            ["onset_design", "measurements", f"{_OWN}.features"],
            "onset_features",
            name="build_values_and_indicators",
        ),
        Node(
            fit_site_models,
            ["onset_design", "onset_features", f"{_OWN}.fitting", "params:min_count"],
            "onset_models",
            name="select_refit_and_calibrate",
        ),
        Node(
            fit_pooled_models,
            ["onset_design", "onset_features", f"{_OWN}.fitting", "params:min_count"],
            "onset_pooled_models",
            name="pool_all_sites_but_one",
        ),
        Node(
            calibrate_hourly,
            ["onset_models", "onset_design", "onset_features", "params:min_count"],
            "onset_hourly_models",
            name="calibrate_to_hourly_risk",
        ),
    ]


def _evaluating() -> list[Node]:
    return [
        Node(
            evaluate_models,
            [
                "onset_models",
                "onset_design",
                "onset_features",
                f"{_OWN}.evaluation",
                "params:min_count",
            ],
            "onset_evaluation",
            name="evaluate_at_every_site",
        ),
        Node(
            evaluate_models,
            [
                "onset_pooled_models",
                "onset_design",
                "onset_features",
                f"{_OWN}.evaluation",
                "params:min_count",
            ],
            "onset_pooled_evaluation",
            name="evaluate_at_left_out_site",
        ),
        Node(
            evaluate_hourly,
            [
                "onset_hourly_models",
                "onset_design",
                "onset_features",
                "measurements",
                f"{_OWN}.evaluation",
                "params:min_count",
            ],
            "onset_ward_view",
            name="score_every_hour_at_risk",
        ),
        Node(
            wald_tests,
            ["onset_models", "onset_design", "onset_features", f"{_OWN}.interpretation"],
            ["onset_coefficients", "onset_sign_changes"],
            name="test_coefficients",
        ),
        Node(
            risk_curves,
            [
                "onset_models",
                "onset_design",
                "onset_features",
                f"{_OWN}.interpretation",
                "params:min_count",
            ],
            "onset_risk_curves",
            name="trace_risk_curves",
        ),
        Node(
            measuring_habits,
            ["onset_design", "onset_features", "measurements"],
            ["onset_measurement_rates", "onset_indicator_shares"],
            name="compare_measuring_habits",
        ),
        Node(
            suspect_units, ["concept_profile"], "onset_suspect_units", name="look_for_other_units"
        ),
    ]


def sections() -> list[Node]:
    return [
        Node(
            cohort_section,
            [
                "onset_cohort",
                "onset_flow",
                "onset_table_one",
                f"{_OWN}.treatment",
                f"{_OWN}.cohort",
                "report_context",
            ],
            "onset_cohort_section",
            name="report_cohorts",
        ),
        Node(
            transfer_section,
            ["onset_evaluation", f"{_OWN}.treatment", f"{_OWN}.evaluation", "report_context"],
            "onset_transfer_section",
            name="report_transfer",
        ),
        Node(
            checks_section,
            [
                "onset_evaluation",
                "onset_pooled_evaluation",
                "onset_design",
                f"{_OWN}.sampling",
                "report_context",
            ],
            "onset_checks_section",
            name="report_controls_and_pooling",
        ),
        Node(
            calibration_section,
            ["onset_evaluation", f"{_OWN}.evaluation", "report_context"],
            "onset_calibration_section",
            name="report_calibration",
        ),
        Node(
            ward_section,
            ["onset_ward_view", "onset_evaluation", f"{_OWN}.evaluation", "report_context"],
            "onset_ward_section",
            name="report_ward_view",
        ),
        Node(
            learned_section,
            [
                "onset_coefficients",
                "onset_sign_changes",
                "onset_risk_curves",
                "onset_evaluation",
                f"{_OWN}.evaluation",
                f"{_OWN}.interpretation",
                "report_context",
            ],
            "onset_learned_section",
            name="report_coefficients",
        ),
        Node(
            habits_section,
            [
                "onset_measurement_rates",
                "onset_indicator_shares",
                "onset_suspect_units",
                "report_context",
            ],
            "onset_habits_section",
            name="report_habits",
        ),
        Node(
            models_section,
            [
                "onset_models",
                "onset_hourly_models",
                "onset_design",
                "onset_features",
                "params:onset_generalization",
                "report_context",
            ],
            "onset_models_section",
            name="save_models_and_methods",
        ),
    ]
