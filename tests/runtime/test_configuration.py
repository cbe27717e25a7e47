import re
import shutil
from importlib.metadata import packages_distributions

import pytest
import yaml
from kedro.io import AbstractDataset

from equipoise.errors import InputError
from equipoise.parameters import load_parameters
from equipoise.runtime import configuration
from equipoise.runtime.configuration import LayeredConfigLoader
from equipoise.runtime.results import CITED_LIBRARIES
from equipoise.runtime.tracking import safe_key
from equipoise.shipped import PACKAGE, SHIPPED_CONF
from equipoise.sources.engines.servers import Server
from equipoise.sources.settings import DatabaseSettings
from equipoise.sources.sites import Site


def conf(folder, **layers):
    for name, values in layers.items():
        (folder / name).mkdir()
        (folder / name / "parameters.yml").write_text(yaml.safe_dump(values))
    return folder


def test_layers_apply_in_order_and_keep_sibling_keys(tmp_path):
    conf(
        tmp_path,
        base={"seed": 1, "min_count": 2, "treatment_gap": 1},
        local={"seed": 2, "min_count": 3, "tracking": {"uri": "sqlite:///mine.db"}},
        first={"seed": 3, "min_count": 4},
        second={"seed": 4, "min_count": 6},
    )
    found = LayeredConfigLoader(tmp_path, "first+second", {"seed": 5}).parameters()
    assert (found.seed, found.min_count, found.treatment_gap) == (5, 6, 1)
    assert (found.tracking.uri, found.tracking.experiment) == ("sqlite:///mine.db", "equipoise")


def test_output_dir_from_a_file_moves_every_dataset(tmp_path):
    catalog = LayeredConfigLoader(conf(tmp_path, local={"output_dir": "elsewhere"}))["catalog"]
    paths = [entry["filepath"] for entry in catalog.values() if "filepath" in entry]
    assert paths
    assert all(path.startswith("elsewhere/0") for path in paths)


def test_kedro_viz_previews_nothing_but_sections():
    for name, entry in LayeredConfigLoader(SHIPPED_CONF)["catalog"].items():
        viz = entry["metadata"]["kedro-viz"]
        is_section = entry["type"].endswith("SectionDataset")
        assert viz.get("preview", True) == is_section, name
        assert ("08_reporting" in entry.get("filepath", "")) == is_section, name


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"sead": 1}, "Unknown parameter sead. Did you mean seed"),
        ({"tracking": {"experiments": "a"}}, "Did you mean tracking.experiment"),
        ({"treatment_gap": -1}, "Parameter treatment_gap"),
    ],
)
def test_a_wrong_parameter_is_named(overrides, message):
    with pytest.raises(InputError, match=message):
        load_parameters(overrides)


@pytest.mark.parametrize(
    "env", ["published", "icu_antibiotics", "diabetes", "sepsis_onset", "ventilation"]
)
def test_each_ready_made_environment_changes_valid_parameters(env):
    assert LayeredConfigLoader(SHIPPED_CONF, env).parameters() == load_parameters(env=env)
    assert load_parameters(env=env) != load_parameters()


def test_any_text_becomes_a_distinct_name_that_mlflow_accepts():
    from mlflow.utils.validation import _validate_metric_name

    names = ["onset/auroc", "a&b", "a%b", "../up", "/root", "a//b", "St. Mary’s/", "é" * 400, "."]
    keys = [safe_key(name) for name in names]
    for key in keys:
        _validate_metric_name(key)
    assert keys[0] == names[0]
    assert len(set(keys)) == len(names)


def test_the_report_lists_only_libraries_that_the_source_imports():
    source = "\n".join(file.read_text("utf-8") for file in PACKAGE.rglob("*.py"))
    imported = set(re.findall(r"(?m)^\s*(?:from|import) (\w+)", source))
    homes = packages_distributions()
    used = {library.lower() for module in imported for library in homes.get(module, [])}
    assert set(CITED_LIBRARIES.split()) <= used


@pytest.mark.parametrize("name", ["Study [2026]", ".hidden", "a b"])
def test_settings_are_read_whatever_the_folder_is_called(tmp_path, monkeypatch, name):
    (tmp_path / name / "conf").mkdir(parents=True)
    base = conf(tmp_path / name / "conf", base={"seed": 1}) / "base"
    for folder, text in {"parameters": "min_count: 2", ".ipynb_checkpoints": "seed: 9"}.items():
        (base / folder).mkdir()
        (base / folder / "parameters.yml").write_text(text)
    monkeypatch.chdir(base.parents[1])
    for source in ("conf", base.parent):
        found = LayeredConfigLoader(source).parameters()
        assert (found.seed, found.min_count) == (1, 2)


def test_the_catalog_is_found_in_a_package_installed_under_a_hidden_folder(tmp_path, monkeypatch):
    shutil.copytree(SHIPPED_CONF / "base", tmp_path / ".venv/conf/base")
    monkeypatch.setattr(configuration, "SHIPPED_CONF", tmp_path / ".venv/conf")
    (tmp_path / "conf").mkdir()
    assert "hospital_records" in LayeredConfigLoader(tmp_path / "conf")["catalog"]


def test_other_schemas_of_a_server_are_other_input_under_the_same_name_and_version(tmp_path):
    def fingerprint(schema):
        database = {"name": "a", "engine": "postgres", "schemas": [schema], "source_version": "1"}
        given = {"data_engineering": {"databases": [database]}}
        entry = LayeredConfigLoader(tmp_path, None, given)["catalog"]["hospital_records"]
        records = AbstractDataset.from_config("records", entry | {"credentials": None})
        server = Server(DatabaseSettings(**database), {})
        records.own_sites = [Site("a", "plain", None, server=server)]
        return records.fingerprint

    assert fingerprint("north") == fingerprint("north") != fingerprint("south")
