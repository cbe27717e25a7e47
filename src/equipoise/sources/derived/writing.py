"""The derived concepts that were asked for, as further measurements of a site."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from equipoise.sources.derived.inputs import store_inputs
from equipoise.sources.derived.kdigo import aki_stages
from equipoise.sources.derived.sofa import sofa_scores
from equipoise.sources.dictionary import CHARTED, concept, concepts, held_treatments
from equipoise.sources.harmonise.profile import checked_profile, profile_concepts
from equipoise.sources.harmonise.workspace import Workspace


def derive(
    site: str,
    admissions: pd.DataFrame,
    stays: pd.DataFrame,
    files: Mapping[str, Sequence[Path]],
    profile: pd.DataFrame,
    workspace: Workspace,
) -> tuple[list[Path], pd.DataFrame]:
    """The site's files of measurements and its profile, with the derived concepts added."""
    measurements, present = list(files["measurements"]), set(profile["concept"])
    workspace.tally.findings.extend(
        f"The site’s own {name} is kept as {name}{CHARTED}, since {name} is the one that Equipoise "
        f"derives. Name {name}{CHARTED} in a study to use the site’s."
        for name in concepts()
        if concept(name).is_derived and name + CHARTED in present
    )
    names = _with_families(workspace.settings.derived_concepts)
    if not names:
        return measurements, profile
    store_inputs(admissions, stays, measurements, files["treatments"], workspace)
    derived = [workspace.write(query) for query in _queries(names)]
    workspace.tally.findings.extend(_unrecorded(names, stays, workspace))
    units = {name: concept(name).unit for name in names}
    added = checked_profile(profile_concepts(derived, units, workspace), site, workspace)
    profile = pd.concat([profile, added]).sort_values("concept", ignore_index=True)
    return [*measurements, *derived], profile


def _with_families(asked: Sequence[str]) -> list[str]:
    """Any of SOFA's concepts brings the score and its parts, and any stage the whole stage."""
    families = {name.partition("_")[0] for name in asked}
    return [
        name
        for name, entry in concepts().items()
        if entry.is_derived and name.partition("_")[0] in families
        if name in asked or "_without_" not in name
    ]


def _queries(names: Sequence[str]) -> list[str]:
    wide = {
        "pf": "SELECT admission, stay, time, available, ratio AS pf_ratio FROM gases",
        "aki": f"SELECT *, time AS available FROM ({aki_stages()})",
        "sofa": f"SELECT *, time AS available FROM ({sofa_scores()})",
    }
    return [
        f"""SELECT concept, admission, stay, time, available, value::DOUBLE AS value,
            NULL::VARCHAR AS reason, NULL::INTEGER AS spelling, true AS is_known
        FROM ({query}) UNPIVOT (value FOR concept IN ({", ".join(own)}))"""
        for family, query in wide.items()
        if (own := [name for name in names if name.startswith(family)])
    ]


def _unrecorded(names: Sequence[str], stays: pd.DataFrame, workspace: Workspace) -> list[str]:
    """Where a treatment is not charted, a score that holds it cannot be compared with others'."""
    given = {name for (name,) in workspace.rows("SELECT DISTINCT treatment FROM support")}
    lacking = {
        word: f"No {word} is recorded as given"
        for word, treatments in held_treatments().items()
        if given.isdisjoint(treatments)
    }
    if not stays["records_infusions"].all():
        lacking.setdefault("vasopressor", "Infusions are not charted in some stays")
    return [
        f"{why}, so {name} may be too low."
        for word, why in lacking.items()
        for name in ("aki_stage", "sofa")
        if name in names and word in concept(name).holds
    ]
