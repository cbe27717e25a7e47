"""Likely matches for names that the dictionary lacks, and values that look like another unit."""

import re
from difflib import get_close_matches

import pandas as pd

from equipoise.sources.dictionary import concept, concepts
from equipoise.sources.drugs import drugs
from equipoise.sources.names import snake, vocabulary

_FEWEST_VALUES = 10
_NOTABLE_LOSS = 0.02
# With one of these words, a name means something other than the concept that it resembles.
_ANOTHER_THING = re.compile(
    "urine(?!_(out|vol|ml))|csf|fluid|ascites|pleural|stool|sample|specimen|venous|a1c|_sd$"
    "|indirect|unconjugated|nucleated|atypical|smear|clump|_ratio|clearance|alarm|target|goal"
)


def likely_concept(name: str) -> str | None:
    """By spelling alone, so it is a question for the user and never a mapping."""
    if _ANOTHER_THING.search(name):
        return None
    spellings = {
        snake(spelling): entry.name
        for entry in concepts().values()
        if not entry.is_derived
        for spelling in (entry.name, entry.label, *entry.aliases)
    }
    within = [one for one in spellings if len(one) > 2 and f"_{one}_" in f"_{name}_"]
    found = get_close_matches(name, spellings, 1, 0.83) or sorted(within, key=len, reverse=True)
    return spellings[found[0]] if found else None


def likely_drug(name: str) -> str | None:
    classes = vocabulary("drugs").values()
    spellings = {
        other.lstrip("="): generic
        for group in classes
        for generic, others in group.items()
        for other in others
    } | {generic: generic for generic in drugs()}
    first_word = next(iter(snake(name).split("_")), "")
    if first_word in spellings:  # the dictionary saw it, and found the rest of the name to matter
        return None
    found = get_close_matches(first_word, spellings, 1, 0.85)
    return spellings[found[0]] if found else None


def suspicious_units(profile: pd.DataFrame) -> list[str]:
    """A sentence for each concept of one site that loses many values, though no unit says why."""
    sentences = []
    for row in profile.to_dict("records"):
        entry, lost = concept(row["concept"]), row["below"] + row["above"]
        is_many = row["count"] + row["dropped"] >= _FEWEST_VALUES
        if entry.range and is_many and lost >= _NOTABLE_LOSS:
            limits = f"{entry.range[0]:g} to {entry.range[1]:g} {entry.unit}".rstrip()
            sentences.append(
                f"{entry.name}: {lost:.0%} of its values are outside {limits}. Some may be in "
                "another unit."
            )
    return sentences
