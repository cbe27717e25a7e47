"""Spellings that should count as the same."""

import re
import unicodedata
from functools import cache
from pathlib import Path
from typing import Any

import yaml

VOCABULARY = Path(__file__).with_name("vocabulary")


@cache
def vocabulary(name: str) -> Any:
    """The contents of one of the dictionary's YAML files."""
    return yaml.load((VOCABULARY / f"{name}.yml").read_bytes(), yaml.CSafeLoader)


def snake(name: object) -> str:
    """A table's, column's or concept's name in lower case, with `_` between its words."""
    text = unicodedata.normalize("NFKC", str(name)).lower()
    return "_".join(re.findall(r"[^\W_]+", text.replace("%", " percent ").replace("#", " count ")))


def unit_key(unit: str | None) -> str:
    """One spelling for `µmol/L`, `umol/l` and `mcmol / L`, or for `°F`, `deg F` and `[degF]`."""
    text = unicodedata.normalize("NFKC", unit or "").lower()
    text = re.sub(r"\{[a-z]*\}(?=/)|[\s\[\]{}()°]|deg(rees?|\.)?", "", text)
    return re.sub(r"μ|(?<![a-z])mc(?=[glm])", "u", re.sub(r"^[x×](?=10)", "", text))
