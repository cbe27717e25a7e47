import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from tests.end_to_end.study import QUICK, Study

ROOT = Path(__file__).parents[2]
UV = Path(sys.executable).with_name("uv")


def call(*command, cwd=None):
    subprocess.run(command, cwd=cwd, check=True)


def installed_study(folder, make_package):
    """A study whose programs come from a new environment, made from a copy of the tracked files."""
    if not os.environ.get("EQUIPOISE_TEST_INSTALL"):
        pytest.skip("installs every dependency anew: set EQUIPOISE_TEST_INSTALL to run it")
    source = folder / "source"
    for name in subprocess.check_output(["git", "ls-files"], cwd=ROOT, text=True).splitlines():
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, source / name)
    links = [f"--find-links={link}" for link in os.environ.get("PIP_FIND_LINKS", "").split()]
    call(UV, "venv", "-q", "--python", sys.executable, folder / ".venv")
    options = ["-q", "--python", folder / ".venv", "-c", ROOT / "constraints.txt", *links]
    call(UV, "pip", "install", *options, make_package(source))
    shutil.rmtree(source)
    small = {"simulation": {"scale": 0.3}}
    return Study(folder / "study", folder / ".venv/bin").init(QUICK | small)


@pytest.fixture(scope="session")
def from_wheel(tmp_path_factory):
    def build(source):
        (source / "conf/local/credentials.yml").write_text("secret: never shipped\n")
        call(UV, "build", "-q", "--wheel", cwd=source)
        return next((source / "dist").glob("*.whl"))

    return installed_study(tmp_path_factory.mktemp("wheel"), build)


@pytest.fixture(scope="session")
def from_git(tmp_path_factory):
    def commit(source):
        call("git", "init", "-q", cwd=source)
        call("git", "add", ".", cwd=source)
        author = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
        call("git", *author, "commit", "-qm", "Test", cwd=source)
        return f"git+{source.as_uri()}"

    return installed_study(tmp_path_factory.mktemp("git"), commit)
