"""Hourly patient states, their two representations, and the kernels that compare them."""

from kedro.pipeline import Node, Pipeline

from equipoise.features.episodes import treatment_records
from equipoise.representation.actions import label_actions
from equipoise.representation.classifier_section import classifier_section
from equipoise.representation.cohort import select_cohort
from equipoise.representation.cohort_section import cohort_section, hours_section
from equipoise.representation.kernel import learn_kernel
from equipoise.representation.lstm import encode, train_lstm
from equipoise.representation.states import build_states
from equipoise.representation.vectors import standardise

_TREATMENT, _WINDOW = "params:decision_regions.treatment", "params:decision_regions.action_window"
_GAP, _SEED = "params:treatment_gap", "params:seed"


def create_pipeline() -> Pipeline:
    nodes = [*_states(), *_representations(), *sections()]
    return Pipeline(nodes, namespace="representation", prefix_datasets_with_namespace=False)


def _own(name: str) -> str:
    return f"params:representation.{name}"


def _states() -> list[Node]:
    return [
        Node(
            treatment_records,
            ["treatments", "stays", _TREATMENT],
            "studied_treatment",
            name="find_the_treatment",
        ),
        Node(
            treatment_records,
            ["treatments", "stays", _own("second_treatment")],
            "second_treatment",
            name="find_the_second_treatment",
        ),
        Node(
            select_cohort,
            ["stays", "measurements", "studied_treatment", _own("cohort"), _SEED],
            ["decision_cohort", "decision_flow"],
            name="select_and_split_the_cohort",
        ),
        Node(
            build_states,
            [
                "decision_cohort",
                "measurements",
                "studied_treatment",
                "second_treatment",
                _own("second_treatment"),
                _own("states"),
                _own("cohort.entry"),
                _GAP,
            ],
            "hourly_states",
            name="build_hourly_states",
        ),
        Node(
            label_actions,
            [
                "hourly_states",
                "decision_cohort",
                "studied_treatment",
                _own("action_rule"),
                _WINDOW,
                _GAP,
            ],
            ["studied_hours", "hour_flow"],
            name="label_actions",
        ),
    ]


def _representations() -> list[Node]:
    rows = ["raw_vectors", "hourly_states", "studied_hours"]
    return [
        Node(standardise, rows[1:], "raw_vectors", name="fill_and_standardise"),
        Node(train_lstm, [*rows, _own("lstm"), _SEED], "lstm_network", name="train_the_lstm"),
        Node(encode, ["lstm_network", *rows], "lstm_encoding", name="encode_with_the_lstm"),
        *(
            Node(
                learn_kernel,
                [
                    {"raw": "raw_vectors", "lstm": "lstm_encoding"}[name],
                    "studied_hours",
                    _own("kernel"),
                    _SEED,
                ],
                f"{name}_kernel",
                name=f"learn_the_{name}_kernel",
            )
            for name in ("raw", "lstm")
        ),
    ]


def sections() -> list[Node]:
    return [
        Node(
            cohort_section,
            ["decision_cohort", "decision_flow", _own("cohort"), _TREATMENT, "report_context"],
            "representation_cohort_section",
            name="report_the_cohort",
        ),
        Node(
            hours_section,
            [
                "hourly_states",
                "studied_hours",
                "hour_flow",
                _own("cohort"),
                _own("states"),
                _own("action_rule"),
                _WINDOW,
                _GAP,
                "report_context",
            ],
            "representation_hours_section",
            name="report_hours_and_actions",
        ),
        Node(
            classifier_section,
            [
                "studied_hours",
                "raw_kernel",
                "lstm_kernel",
                "lstm_network",
                _own("kernel"),
                "report_context",
            ],
            "representation_classifiers_section",
            name="score_the_representations",
        ),
    ]
