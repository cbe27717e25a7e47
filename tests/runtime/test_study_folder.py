"""What `equipoise init` writes, and what git takes from it and from a checkout."""

import re
import shutil

import pytest
import yaml
from click.testing import CliRunner
from tests.end_to_end.study import taken_by_git
from tests.runtime.old_release import old_release

from equipoise.commands import main
from equipoise.parameters import load_parameters
from equipoise.runtime.configuration import LayeredConfigLoader
from equipoise.runtime.folders import claimed, update_gitignore
from equipoise.shipped import SHIPPED_GITIGNORE

SUFFIXES = (
    "csv tsv txt csv.gz tsv.bz2 txt.zst csv.lz4 parquet pq "
    "xlsx xlsm xlsb xls ods sas7bdat xpt dta sav"
)


@pytest.fixture
def study(tmp_path):
    assert CliRunner().invoke(main, ["init", str(tmp_path)]).exit_code == 0
    return tmp_path


def test_a_new_folder_sets_nothing_and_its_examples_are_valid(study):
    [file] = study.glob("conf/**/parameters*")
    assert yaml.safe_load(file.read_bytes()) is None
    assert LayeredConfigLoader(study / "conf").parameters() == load_parameters()
    file.write_text(re.sub(r"(?m)^# ", "", file.read_text()))
    assert LayeredConfigLoader(study / "conf").parameters().treatment_variation.diagnoses == []


def test_a_studys_own_folder_lies_on_the_ready_made_one(study):
    (study / "conf/published").mkdir()
    (study / "conf/published/parameters.yml").write_text("seed: 1")
    found = LayeredConfigLoader(study / "conf", "published").parameters()
    assert found == load_parameters({"seed": 1}, "published")


def test_a_printed_environment_can_start_ones_own(study):
    printed = CliRunner().invoke(main, ["defaults", "--env", "diabetes"]).output
    assert load_parameters(yaml.safe_load(printed)) == load_parameters(env="diabetes")
    assert "action_window" in CliRunner().invoke(main, ["defaults"]).output


def test_git_takes_no_table_and_no_credentials(study):
    before = taken_by_git(study)
    assert {"conf/base/parameters.yml", "conf/.own-settings", ".telemetry"} <= before
    (study / "extract").mkdir()
    for suffix in SUFFIXES.split():
        for spelling in (suffix, suffix.upper(), suffix.title()):
            (study / f"extract/stays.{spelling}").touch()
    (study / "conf/local/credentials.yml").touch()
    assert taken_by_git(study) == before


def test_a_checkout_keeps_its_pins_and_its_empty_input_folder(tmp_path):
    shutil.copy(SHIPPED_GITIGNORE, tmp_path)
    (tmp_path / "data/01_raw").mkdir(parents=True)
    for name in ("constraints.txt", "data/01_raw/.gitkeep", "data/01_raw/notes"):
        (tmp_path / name).touch()
    assert taken_by_git(tmp_path) == {".gitignore", "constraints.txt", "data/01_raw/.gitkeep"}


def test_an_old_folder_comes_to_ignore_every_format_and_keeps_the_users_lines(
    tmp_path, tmp_path_factory
):
    source = old_release(tmp_path_factory.getbasetemp()) / "src/equipoise/commands/study_folder"
    file = tmp_path / ".gitignore"
    file.write_text((source / "gitignore").read_text() + "!codes.csv\n")
    for name in ("stays.CSV", "stays.tsv.zst", "stays.pq", "codes.csv"):
        (tmp_path / name).touch()
    update_gitignore(tmp_path)
    once = file.read_text()
    update_gitignore(tmp_path)
    assert file.read_text() == once
    assert taken_by_git(tmp_path) == {".gitignore", "codes.csv"}


def test_git_takes_nothing_from_an_output_folder_in_another_repository(tmp_path):
    with claimed(tmp_path / "results"):
        assert taken_by_git(tmp_path) == set()
