"""Names for sets of treatments, from the regimens in the configuration."""

from collections.abc import Mapping
from dataclasses import dataclass

from equipoise.regimens.settings import LabelSettings, Regimen

UNCERTAIN, UNTREATED = "uncertain", "no listed treatment"

_DRUGS_TO_RECOGNISE = 3  # a regimen that lacks one drug keeps its name if this many remain


@dataclass(frozen=True)
class Label:
    text: str
    core: frozenset[str]
    """The treatments that the label promises, without those in parentheses."""


def known_regimen(treatments: frozenset[str], settings: LabelSettings) -> Regimen | None:
    """The configured regimen that explains most of the treatments, lacking one at most."""
    best, best_score = None, (0, 0)
    for regimen in settings.regimens:
        present = len(treatments.intersection(regimen.treatments))
        lacking = len(regimen.treatments) - present
        recognised = lacking == 0 or (lacking == 1 and present >= _DRUGS_TO_RECOGNISE)
        if recognised and (present, -lacking) > best_score:
            best, best_score = regimen, (present, -lacking)
    return best


def label(shares: Mapping[str, float], settings: LabelSettings) -> Label:
    """A label such as "(R)-CHOP + methotrexate", from the share that had each treatment."""
    core = frozenset(name for name, share in shares.items() if share >= settings.share)
    optional = [
        entry
        for entry in settings.optional
        if shares.get(entry.treatment, 0) >= min(settings.optional_share, settings.share)
    ]

    def marked(text: str, treatment: str) -> str:
        return text if treatment in core else f"({text})"

    regimen = known_regimen(core, settings)
    rest = core - {entry.treatment for entry in optional}
    if regimen is None:
        parts = [*(marked(entry.treatment, entry.treatment) for entry in optional), *sorted(rest)]
        return Label(" + ".join(parts) if core else UNCERTAIN, core)
    prefixes = "".join(
        f"{marked(entry.prefix, entry.treatment)}-"
        for entry in optional
        if entry.treatment not in regimen.treatments
    )
    lacking = "".join(f" without {name}" for name in set(regimen.treatments) - core)
    extras = sorted(rest.difference(regimen.treatments))
    return Label(" + ".join([prefixes + regimen.name, *extras]) + lacking, core)


def is_variant(
    given: frozenset[str], regimen: frozenset[str], share: float, settings: LabelSettings
) -> bool:
    """Whether `given` is the regimen less one drug, is uncommon beside it, and has no own name."""
    if not given or not given < regimen or len(regimen - given) > 1:
        return False
    known = known_regimen(given, settings)
    is_another = (
        known is not None
        and given.issuperset(known.treatments)
        and known != known_regimen(regimen, settings)
    )
    return not is_another and share <= settings.variant_share
