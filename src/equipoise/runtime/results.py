"""Gathers the current results from the ledger, and tells them in the terminal."""

import json
import logging
import platform
import textwrap
from collections.abc import Iterable, Mapping
from pathlib import Path

from kedro.io import DataCatalog
from kedro.pipeline.node import Node

from equipoise import __version__
from equipoise.parameters import Parameters, flatten
from equipoise.pipeline_registry import reading_order
from equipoise.pipelines.wiring import pipeline_of
from equipoise.report.outcome import PipelineOutcome, Provenance
from equipoise.runtime.datasets import HospitalRecordsDataset, SectionDataset
from equipoise.runtime.digest import library_versions, source_digest
from equipoise.runtime.ledger import Ledger

logger = logging.getLogger(__name__)

CITED_LIBRARIES = (
    "kedro duckdb ibis-framework pandas numpy scipy scikit-learn statsmodels torch umap-learn "
    "firthmodels opentsne numba matplotlib mlflow"
)
_BULLET = textwrap.TextWrapper(100, "    - ", "      ", break_on_hyphens=False)
# Paths can name people, and a tracking URI can hold a password.
_UNSHARED_PARAMETERS = ("input_dir", "output_dir", "tracking")


def current_outcomes(
    ledger: Ledger, catalog: DataCatalog, nodes: Iterable[Node]
) -> dict[str, PipelineOutcome]:
    """The given steps' results, by pipeline."""
    pipelines: dict[str, list[Node]] = {}
    for node in nodes:
        pipelines.setdefault(pipeline_of(node), []).append(node)
    outcomes = {}
    for name, steps in pipelines.items():
        made = {output for step in steps if ledger.is_done(step) for output in step.outputs}
        datasets = [catalog.get(output) for output in reading_order() if output in made]
        stamps = [ledger.current(step) for step in steps]
        outcomes[name] = PipelineOutcome(
            name=name,
            sections={
                each.file: each.load() for each in datasets if isinstance(each, SectionDataset)
            },
            declined=list(dict.fromkeys(s.declined for s in stamps if s and s.declined)),
            is_pending=any(ledger.is_pending(step) for step in steps),
        )
    return outcomes


def describe_run(
    parameters: Parameters,
    records: HospitalRecordsDataset,
    environment: str | None,
    options: str | None,
) -> Provenance:
    sites, versions = records.load(), library_versions()
    simulated = any(site.simulated for site in sites)
    hidden = _UNSHARED_PARAMETERS + (("simulation",) if records.own_sites else ())
    return Provenance(
        sites=[site.name for site in sites],
        simulated=simulated,
        environment=environment or "base",
        options=options,
        seed=parameters.seed,
        min_count=parameters.min_count,
        data_fingerprint=records.cited_fingerprint,
        code_version=f"{__version__}+{source_digest()[:10]}",
        libraries={"Python": platform.python_version()}
        | {name: versions[name] for name in CITED_LIBRARIES.split() if name in versions},
        parameters={
            name: value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            for name, value in flatten(parameters.model_dump(mode="json"))
            if not isinstance(value, Mapping) and name.partition(".")[0] not in hidden
        },
    )


def print_summary(
    outcomes: Mapping[str, PipelineOutcome], run: Provenance, steps: str, report: Path
) -> None:
    lines = ["", "Results from SIMULATED hospitals" if run.simulated else "Results"]
    for outcome in outcomes.values():
        lines.append(f"  {outcome.name}")
        texts = [*outcome.findings[:3], *(f"Not concluded: {text}" for text in outcome.unsettled)]
        if not outcome.sections and not texts:
            texts = ["Not concluded: the data could not support an earlier step, named above."]
        lines += [_BULLET.fill(text) for text in texts]
    logger.info("%s", "\n".join([*lines, "", steps, f"Report: {report}"]))
