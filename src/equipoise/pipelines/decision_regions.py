"""Where clinicians treat alike patients differently."""

from kedro.pipeline import Node, Pipeline

from equipoise.decisions.audit import predict_actions
from equipoise.decisions.cards import describe_regions
from equipoise.decisions.cards_section import cards_section
from equipoise.decisions.four_actions import (
    four_action_section,
    label_four_actions,
    learn_four_action_kernel,
    tabulate_four_actions,
)
from equipoise.decisions.points import find_decision_points
from equipoise.decisions.points_section import points_section
from equipoise.decisions.profiles import profile_section
from equipoise.decisions.regions import find_regions, robustness_section, tabulate_decision_points
from equipoise.decisions.subgroups import subgroup_section
from equipoise.decisions.threshold import choose_thresholds

_SEED, _CONTEXT, _HOURS = "params:seed", "report_context", "studied_hours"
_ENTRY = "params:representation.cohort.entry"
_BY_STATUS = "params:representation.kernel.by_status"


def create_pipeline() -> Pipeline:
    nodes = [*_regions("raw"), *_regions("lstm"), *_both(), *_four_actions(), *sections()]
    return Pipeline(nodes, namespace="decision_regions", prefix_datasets_with_namespace=False)


def _own(name: str) -> str:
    return f"params:decision_regions.{name}"


def _points(name: str, hours: str) -> list[Node]:
    kernel, thresholds = f"{name}_kernel", f"{name}_thresholds"
    return [
        Node(
            choose_thresholds,
            [kernel, hours, _own("points"), _own("sensitivity"), _SEED],
            thresholds,
            name=f"choose_the_{name}_threshold",
        ),
        Node(
            find_decision_points,
            [kernel, hours, thresholds, _own("points")],
            f"{name}_points",
            name=f"find_{name}_decision_points",
        ),
    ]


def _regions(name: str) -> list[Node]:
    points, regions = f"{name}_points", f"{name}_regions"
    return [
        *_points(name, _HOURS),
        Node(
            find_regions,
            [f"{name}_kernel", _HOURS, points, _own("sweep"), _SEED],
            [f"{name}_sweep", regions],
            name=f"sweep_{name}_projections",
        ),
        Node(
            describe_regions,
            [
                "hourly_states",
                _HOURS,
                points,
                regions,
                "audit_scores",
                _own("audit"),
                _own("max_conditions"),
                _SEED,
            ],
            f"{name}_cards",
            name=f"describe_{name}_regions",
        ),
    ]


def _both() -> list[Node]:
    return [
        Node(
            predict_actions,
            [
                "decision_cohort",
                "measurements",
                "hourly_states",
                _HOURS,
                "raw_points",
                "lstm_points",
                "params:representation.states",
                _ENTRY,
                _SEED,
            ],
            "audit_scores",
            name="look_for_sharp_rules",
        ),
        Node(
            tabulate_decision_points,
            ["decision_cohort", _HOURS, "raw_points", "raw_regions", "lstm_points", "lstm_regions"],
            "decision_points",
            name="tabulate_decision_points",
        ),
    ]


def _four_actions() -> list[Node]:
    hours, shown = "four_action_hours", _own("profiles.representation")
    return [
        Node(
            label_four_actions,
            [_HOURS, "studied_treatment", "second_treatment", _own("action_window")],
            hours,
            name="label_four_actions",
        ),
        Node(
            learn_four_action_kernel,
            ["raw_vectors", "lstm_encoding", hours, shown, "params:representation.kernel", _SEED],
            "four_action_kernel",
            name="learn_the_four_action_kernel",
        ),
        *_points("four_action", hours),
        Node(
            tabulate_four_actions,
            ["decision_cohort", hours, "four_action_points"],
            "four_action_decision_points",
            name="tabulate_four_actions",
        ),
    ]


def sections() -> list[Node]:
    points, shown = ["raw_points", "lstm_points"], _own("profiles.representation")
    return [
        Node(
            points_section,
            [
                _HOURS,
                *points,
                "raw_thresholds",
                "lstm_thresholds",
                _own("points"),
                _BY_STATUS,
                _CONTEXT,
            ],
            "decision_points_section",
            name="report_decision_points",
        ),
        Node(
            robustness_section,
            ["raw_sweep", "lstm_sweep", _BY_STATUS, _CONTEXT],
            "robustness_section",
            name="report_robustness",
        ),
        Node(
            cards_section,
            [
                "raw_cards",
                "lstm_cards",
                shown,
                _own("audit"),
                _own("treatment"),
                _own("action_window"),
                _CONTEXT,
            ],
            "region_cards_section",
            name="report_regions",
        ),
        Node(
            profile_section,
            [
                "hourly_states",
                _HOURS,
                "raw_regions",
                "lstm_regions",
                _own("profiles"),
                _ENTRY,
                _BY_STATUS,
                _CONTEXT,
            ],
            "decision_profiles_section",
            name="characterise_decision_points",
        ),
        Node(
            subgroup_section,
            ["decision_cohort", _HOURS, *points, _own("subgroups"), shown, _CONTEXT],
            "decision_subgroups_section",
            name="compare_subgroups",
        ),
        Node(
            four_action_section,
            [
                "four_action_hours",
                "four_action_kernel",
                "four_action_points",
                shown,
                _own("treatment"),
                "params:representation.second_treatment",
                _CONTEXT,
            ],
            "decision_four_actions_section",
            name="report_four_actions",
        ),
    ]
