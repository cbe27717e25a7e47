"""What the pipelines' wiring has in common."""

from collections.abc import Callable, Sequence

from kedro.pipeline import Node

from equipoise.disclosure.blanking import blank_small_counts
from equipoise.disclosure.summary import Summary
from equipoise.report.section import Section

SEED, CONTEXT, SMALL_COUNTS = "params:seed", "report_context", "small_counts"


def summarised(summarise: Callable[..., Summary], inputs: Sequence[str], name: str) -> list[Node]:
    """Patient rows to `<name>_summary`, and that to `<name>_shared`, which reports may read."""
    summary = f"{name}_summary"
    return [
        Node(summarise, list(inputs), summary, name=f"summarise_{name}"),
        Node(blank_small_counts, [summary, SMALL_COUNTS], f"{name}_shared", name=f"blank_{name}"),
    ]


def reported(write: Callable[..., Section], inputs: Sequence[str], name: str) -> Node:
    """Shared tables and parameters to `<name>_section`."""
    return Node(write, [*inputs, CONTEXT], f"{name}_section", name=f"report_{name}")


def pipeline_of(node: Node) -> str:
    """The pipeline that users name, also for a step of `raw` or `lstm` inside it."""
    return str(node.namespace).partition(".")[0]
