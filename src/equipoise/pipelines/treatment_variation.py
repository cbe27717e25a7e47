"""Which regimens are given, to whom, and with what outcome."""

from kedro.pipeline import Node, Pipeline

from equipoise.regimens.cohort import select_cohort
from equipoise.regimens.comparison import compare_levels
from equipoise.regimens.design import build_design
from equipoise.regimens.factors import find_factors
from equipoise.regimens.labels import label_groups
from equipoise.regimens.levels import assign_groups, choose_levels
from equipoise.regimens.methods import compare_methods, sweep_k_means
from equipoise.regimens.profiles import lab_profiles, univariate_tests
from equipoise.regimens.prognosis import compare_prognosis
from equipoise.regimens.recipe import fit_published_models, score_out_of_sample
from equipoise.regimens.sections.clustering import clustering_section
from equipoise.regimens.sections.cohort import cohort_section
from equipoise.regimens.sections.factors import factors_section
from equipoise.regimens.sections.groups import groups_section
from equipoise.regimens.sections.levels import levels_section
from equipoise.regimens.sections.prognosis import prognosis_section
from equipoise.regimens.sections.sites import sites_section
from equipoise.regimens.sections.variables import variables_section
from equipoise.regimens.sites import compare_sites
from equipoise.regimens.tree import bootstrap_stability, grow_tree
from equipoise.regimens.variables import describe_patients
from equipoise.regimens.vectors import scale_treatments


def create_pipeline() -> Pipeline:
    nodes = [*_groups(), *_factors_and_prognosis(), *sections()]
    return Pipeline(nodes, namespace="treatment_variation", prefix_datasets_with_namespace=False)


def _own(name: str) -> str:
    return f"params:treatment_variation.{name}"


def _groups() -> list[Node]:
    return [
        Node(
            select_cohort,
            [
                "admissions",
                "diagnoses",
                "treatments",
                "procedures",
                "measurements",
                _own("diagnoses"),
                _own("treatments"),
                _own("cohort"),
            ],
            "regimen_cohort",
            name="select_treated_admissions",
        ),
        Node(
            scale_treatments,
            ["regimen_cohort", _own("clustering"), _own("labels")],
            "treatment_vectors",
            name="scale_treatments",
        ),
        Node(
            grow_tree,
            ["treatment_vectors", _own("clustering"), "params:seed"],
            "regimen_tree",
            name="cluster_treatments",
        ),
        Node(
            sweep_k_means,
            ["regimen_tree", "treatment_vectors", _own("clustering"), "params:seed"],
            "k_means_curve",
            name="find_elbow",
        ),
        Node(
            bootstrap_stability,
            ["regimen_tree", "treatment_vectors", _own("clustering"), "params:seed"],
            "group_stability",
            name="bootstrap_groups",
        ),
        Node(
            label_groups,
            ["regimen_tree", "treatment_vectors", _own("labels")],
            "group_labels",
            name="label_groups",
        ),
        Node(
            choose_levels,
            [
                "regimen_tree",
                "treatment_vectors",
                "group_labels",
                "group_stability",
                "k_means_curve",
                _own("level"),
                _own("levels"),
                _own("labels"),
            ],
            "regimen_levels",
            name="choose_level",
        ),
        Node(
            assign_groups,
            ["regimen_cohort", "regimen_levels"],
            "treatment_groups",
            name="assign_groups",
        ),
        Node(
            compare_methods,
            ["treatment_vectors", "regimen_levels", _own("clustering"), "params:seed"],
            "clustering_methods",
            name="compare_six_methods",
        ),
    ]


def _factors_and_prognosis() -> list[Node]:
    return [
        Node(
            describe_patients,
            ["regimen_cohort", "admissions", "diagnoses", _own("variables")],
            "patient_variables",
            name="describe_patients",
        ),
        Node(
            build_design,
            ["regimen_cohort", "patient_variables", _own("variables")],
            "variable_pools",
            name="filter_and_impute",
        ),
        Node(
            univariate_tests,
            [
                "regimen_cohort",
                "patient_variables",
                "regimen_levels",
                _own("variables"),
                "params:seed",
            ],
            "univariate_tests",
            name="test_single_variables",
        ),
        Node(
            lab_profiles,
            ["regimen_cohort", "patient_variables", "regimen_levels"],
            "lab_profiles",
            name="set_labs_against_normal",
        ),
        Node(
            fit_published_models,
            ["variable_pools", "regimen_levels", _own("models"), "params:seed"],
            "multinomial_models",
            name="select_and_fit_multinomial",
        ),
        Node(
            score_out_of_sample,
            ["variable_pools", "regimen_levels", _own("models"), "params:seed"],
            "held_out_pool_scores",
            name="cross_validate_pools",
        ),
        Node(
            find_factors,
            ["variable_pools", "regimen_levels", _own("factors")],
            "regimen_factors",
            name="test_factors",
        ),
        Node(
            compare_prognosis,
            ["regimen_cohort", "admissions", "regimen_levels", _own("prognosis"), _own("levels")],
            "regimen_prognosis",
            name="compare_prognosis",
        ),
        Node(
            compare_sites,
            [
                "regimen_cohort",
                "variable_pools",
                "regimen_levels",
                "regimen_factors",
                _own("factors"),
                _own("levels"),
            ],
            "regimens_by_site",
            name="compare_sites",
        ),
        Node(
            compare_levels,
            [
                "regimen_levels",
                "variable_pools",
                "regimen_factors",
                "multinomial_models",
                "held_out_pool_scores",
                "regimen_prognosis",
            ],
            "level_measures",
            name="compare_levels_and_pools",
        ),
    ]


def sections() -> list[Node]:
    return [
        Node(
            cohort_section,
            ["regimen_cohort", _own("diagnoses"), _own("cohort"), "report_context"],
            "regimen_cohort_section",
            name="report_cohort",
        ),
        Node(
            groups_section,
            [
                "treatment_vectors",
                "regimen_tree",
                "regimen_levels",
                _own("clustering"),
                _own("labels"),
                _own("levels"),
                "report_context",
            ],
            "regimen_groups_section",
            name="report_regimens",
        ),
        Node(
            clustering_section,
            ["k_means_curve", "clustering_methods", "regimen_levels", "report_context"],
            "regimen_clustering_section",
            name="report_clustering",
        ),
        Node(
            variables_section,
            [
                "variable_pools",
                "univariate_tests",
                "lab_profiles",
                _own("variables"),
                "report_context",
            ],
            "regimen_variables_section",
            name="report_variables",
        ),
        Node(
            factors_section,
            [
                "regimen_factors",
                "multinomial_models",
                "regimen_levels",
                _own("factors"),
                _own("models"),
                "report_context",
            ],
            "regimen_factors_section",
            name="report_factors",
        ),
        Node(
            prognosis_section,
            [
                "regimen_prognosis",
                "regimen_tree",
                "regimen_levels",
                _own("prognosis"),
                "report_context",
            ],
            "regimen_prognosis_section",
            name="report_prognosis",
        ),
        Node(
            levels_section,
            [
                "level_measures",
                "regimen_factors",
                _own("factors.pool"),
                _own("models"),
                "report_context",
            ],
            "regimen_levels_section",
            name="report_levels",
        ),
        Node(
            sites_section,
            ["regimens_by_site", "report_context"],
            "regimen_sites_section",
            name="report_sites",
        ),
    ]
