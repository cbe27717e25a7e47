"""Short fingerprints of values, files and the running code."""

import hashlib
import json
import sys
from functools import cache
from importlib.metadata import distributions
from pathlib import Path

from pydantic_core import to_jsonable_python

from equipoise.shipped import PACKAGE, SHIPPED_CONF


def digest(*values: object) -> str:
    text = json.dumps(to_jsonable_python(values), sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def file_state(file: Path) -> tuple[int, int] | None:
    """Size and modification time, or None for a missing file."""
    return (file.stat().st_size, file.stat().st_mtime_ns) if file.is_file() else None


@cache
def source_digest() -> str:
    """Changes with any file of the package: code, dictionary or template."""
    files = (
        file
        for file in sorted(PACKAGE.rglob("*"))
        if file.is_file() and "__pycache__" not in file.parts and SHIPPED_CONF not in file.parents
    )
    return digest([hashlib.sha256(file.read_bytes()).hexdigest() for file in files])


@cache
def library_versions() -> dict[str, str]:
    found = (library.metadata for library in distributions())
    return {str(library["Name"]).lower(): library["Version"] for library in found}


def code_digest() -> str:
    return digest(source_digest(), library_versions(), sys.version)
