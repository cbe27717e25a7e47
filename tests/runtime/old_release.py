"""Release 0.1.0, from git's history."""

import shutil
import subprocess
from functools import cache
from pathlib import Path

import pytest

COMMIT = "ebb685c"


@cache
def old_release(parent: Path) -> Path:
    archive = parent / "release.tar"
    command = ["git", "archive", "-o", archive, COMMIT, "src", "conf", "notebooks"]
    if subprocess.run(command, cwd=Path(__file__).parents[2]).returncode:
        pytest.skip("needs a clone with the project's history")
    shutil.unpack_archive(archive, parent / "release", filter="data")
    return parent / "release"
