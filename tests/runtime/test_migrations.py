"""Configuration that release 0.1.0 wrote, under defaults that have changed since."""

import shutil

import pytest
import yaml
from click.testing import CliRunner
from kedro.io import AbstractDataset
from tests.runtime.old_release import old_release

from equipoise import parameters
from equipoise.commands import main
from equipoise.errors import InputError
from equipoise.parameters import MOVED, flatten, load_parameters, merge, say_once
from equipoise.runtime import configuration
from equipoise.runtime.configuration import LayeredConfigLoader
from equipoise.shipped import SHIPPED_CONF

ENVIRONMENTS = ["base", "published", "icu_antibiotics", "diabetes", "sepsis_onset"]
PAIR = [["a", "b"]]
OLD_KEY = {"onset_generalization": {"cohort": {"overlapping_sites": PAIR}}}


@pytest.fixture(autouse=True)
def _nothing_said_yet():
    say_once.cache_clear()


@pytest.fixture
def old(tmp_path, tmp_path_factory):
    """What its `init` copied."""
    source = old_release(tmp_path_factory.getbasetemp()) / "conf"
    return shutil.copytree(source, tmp_path / "conf", ignore=shutil.ignore_patterns("catalog*"))


@pytest.fixture
def _mended(monkeypatch):
    """The gap was 5 hours, and the published window 1."""
    changes = {
        "base": {"treatment_gap": 7},
        "published": {"decision_regions": {"action_window": 2}},
    }
    monkeypatch.setattr(
        configuration,
        "shipped_parameters",
        lambda env: merge(parameters.shipped_parameters(env), changes.get(env, {})),
    )


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def write(folder, values):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "parameters.yml").write_text(yaml.safe_dump(values))


@pytest.mark.parametrize("env", ENVIRONMENTS)
def test_an_untouched_old_folder_has_todays_defaults(old, env):
    assert LayeredConfigLoader(old, env).parameters() == load_parameters(env=env)


@pytest.mark.usefixtures("_mended")
def test_a_copy_gets_the_mended_default_and_an_edit_stays(old, caplog):
    edit(old / "base/parameters.yml", "seed: 2027", "seed: 3")
    found = LayeredConfigLoader(old, "published").parameters()
    assert (found.seed, found.treatment_gap, found.decision_regions.action_window) == (3, 7, 2)
    assert "treatment_gap is now 7: 5 was a copy" in caplog.text
    assert "decision_regions.action_window is now 2: 1 was a copy" in caplog.text
    assert "Parameter seed" not in caplog.text


@pytest.mark.usefixtures("_mended")
@pytest.mark.parametrize("where", ["local", "mine", "published", "--params"])
def test_an_old_default_that_the_user_set_is_honoured(old, where, caplog):
    wanted = {"treatment_gap": 5}
    if where != "--params":
        write(old / where, wanted)
    env, given = (None, wanted) if where == "--params" else (where, None)
    assert LayeredConfigLoader(old, env, given).parameters().treatment_gap == 5
    assert "treatment_gap" not in caplog.text


def test_a_line_deleted_from_a_copied_environment_stays_deleted(old):
    edit(old / "published/parameters_onset_generalization.yml", "controls: published", "")
    assert (
        LayeredConfigLoader(old, "published").parameters().onset_generalization.controls
        == "matched"
    )


@pytest.mark.usefixtures("_mended")
def test_new_folders_checkouts_and_typed_files_mean_what_they_say(tmp_path):
    CliRunner().invoke(main, ["init", str(tmp_path / "new")])
    shutil.copytree(SHIPPED_CONF / "base", tmp_path / "new/conf/base", dirs_exist_ok=True)
    shutil.copytree(SHIPPED_CONF, tmp_path / "checkout", ignore=shutil.ignore_patterns("local"))
    write(tmp_path / "typed/base", {"treatment_gap": 5})
    for conf in ("new/conf", "checkout", "typed"):
        assert LayeredConfigLoader(tmp_path / conf).parameters().treatment_gap == 5, conf


@pytest.mark.parametrize("where", ["base", "local", "mine", "--params", "load_parameters"])
def test_a_moved_key_works_in_every_layer(old, where, caplog):
    if where == "base":
        file = old / "base/parameters_onset_generalization.yml"
        edit(file, "overlapping_sites: []", "overlapping_sites: [[a, b]]")
    write(old / "local", OLD_KEY if where == "local" else {})
    write(old / "mine", OLD_KEY if where == "mine" else {})
    found = (
        load_parameters(OLD_KEY)
        if where == "load_parameters"
        else LayeredConfigLoader(old, "mine", OLD_KEY if where == "--params" else {}).parameters()
    )
    assert found.data_engineering.overlapping_sites == PAIR
    assert caplog.text.count("is now data_engineering.overlapping_sites") == 1


def test_a_key_that_went_away_is_ignored_with_a_word(monkeypatch, caplog):
    monkeypatch.setitem(MOVED, "tracking.colour", None)
    assert load_parameters({"tracking": {"colour": {"dark": 1}}}) == load_parameters()
    assert "tracking.colour is no longer used" in caplog.text


def test_every_old_key_is_still_there_or_in_the_table(old):
    today = dict(flatten(load_parameters()))
    files = old.glob("base/parameters*.yml")
    for name, _ in flatten(merge(*(yaml.safe_load(file.read_bytes()) for file in files))):
        assert name in today or name.startswith(tuple(MOVED)), name
    assert {new for new in MOVED.values() if new} <= today.keys()


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    """Its `conf` is both the package's and the study's."""
    conf = shutil.copytree(SHIPPED_CONF, tmp_path / "conf", ignore=shutil.ignore_patterns("local"))
    for module in (parameters, configuration):
        monkeypatch.setattr(module, "SHIPPED_CONF", conf)
    return conf


@pytest.mark.parametrize(
    "file", ["base/parameters_mine.yml", "mine/parameters.yml", "mine/parameters.yaml"]
)
def test_a_checkouts_own_files_are_read_and_migrated(checkout, file):
    (checkout / "mine").mkdir()
    (checkout / file).write_text(yaml.safe_dump(OLD_KEY))
    found = LayeredConfigLoader(checkout, "mine").parameters()
    assert found.data_engineering.overlapping_sites == PAIR
    assert load_parameters().seed == found.seed


def test_a_conflict_that_a_pull_left_in_a_checkout_is_named(checkout):
    edit(checkout / "base/parameters.yml", "seed: 2027", "<<<<<<< HEAD\nseed: 3\n=======\nseed: 4")
    with pytest.raises(InputError, match=r"base/parameters\.yml"):
        LayeredConfigLoader(checkout).parameters()


def test_a_checkouts_mistyped_input_dir_is_refused_and_not_simulated(checkout):
    edit(checkout / "base/parameters.yml", "input_dir: data/01_raw", "input_dir: nowhere")
    entry = LayeredConfigLoader(checkout)["catalog"]["hospital_records"]
    records = AbstractDataset.from_config("records", entry | {"credentials": None})
    with pytest.raises(InputError, match="not a folder"):
        records.own_sites  # noqa: B018
