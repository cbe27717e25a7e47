"""Everything that is current after a run: what the report, MLflow and the summary tell."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from equipoise.report.page import render
from equipoise.report.storage import SavedSection
from equipoise.report.studies import CHAPTERS


@dataclass(frozen=True)
class PipelineOutcome:
    name: str
    sections: Mapping[Path, SavedSection]
    """By the path of their index, in reading order."""
    declined: Sequence[str]
    """Why the data could not support a step."""
    is_pending: bool
    """Some step has not run with these data and parameters."""

    @property
    def findings(self) -> list[str]:
        return self.collect("findings")

    @property
    def unsettled(self) -> list[str]:
        return list(dict.fromkeys([*self.declined, *self.collect("limits")]))

    def collect(self, part: str) -> list[str]:
        texts = (text for section in self.sections.values() for text in getattr(section, part))
        return list(dict.fromkeys(texts))


@dataclass(frozen=True)
class Provenance:
    """What a reader needs to repeat the run."""

    sites: Sequence[str]
    simulated: bool
    environment: str
    seed: int
    min_count: int
    data_fingerprint: str
    code_version: str
    libraries: Mapping[str, str]
    parameters: Mapping[str, str]
    options: str | None = ""
    """What `kedro run` needs to repeat the run, quoted for a shell; None if that is not known."""


def render_report(outcomes: Mapping[str, PipelineOutcome], run: Provenance) -> str:
    """The report: one HTML file that needs no network."""
    chapters = [(chapter, [outcomes[name] for name in chapter.pipelines]) for chapter in CHAPTERS]
    return render("report.html", chapters=chapters, run=run)
