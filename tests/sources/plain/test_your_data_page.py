"""The worked example of docs/your-data.md, exactly as it stands there."""

import re
from pathlib import Path

import pytest
import yaml

from equipoise.parameters import load_parameters
from equipoise.sources.dictionary import concept
from equipoise.sources.harmonise import harmonise
from equipoise.sources.sites import find_sites

PAGE = (Path(__file__).parents[3] / "docs/your-data.md").read_text("utf-8")


def test_the_example_is_read_as_the_page_says(tmp_path):
    for name, text in re.findall(r"```csv\n# (\S+)\n(.*?)```", PAGE, re.DOTALL):
        (tmp_path / name).write_text(text, "utf-8")
    examples = re.findall(r"```yaml\n(.*?)```", PAGE, re.DOTALL)
    settings, _ = (load_parameters(yaml.safe_load(text)).data_engineering for text in examples)
    found = harmonise(find_sites(tmp_path, settings), settings)

    stay = found.stays.iloc[0]
    assert stay[["patient_id", "age", "sex", "insurance"]].tolist() == ["00417", 91, "F", "public"]
    assert "name" not in stay
    results = found.measurements.to_pandas().set_index("concept")
    expected = {"creatinine": 2, "heart_rate": 96, "map": 58, "map_arterial": 58, "temperature": 38}
    assert results["value"].to_dict() == pytest.approx(expected)
    assert results.at["creatinine", "available"] == pytest.approx(2 + 1 / 6)
    given = found.treatments.to_pandas()[["treatment_class", "start", "end", "norepinephrine_rate"]]
    assert given.iloc[0].tolist() == ["vasopressor", 8, 16, pytest.approx(0.12)]


def test_the_pages_units_are_the_dictionarys():
    table = PAGE.partition("| Unit | Concepts |\n|---|---|\n")[2].partition("| Others")[0]
    pairs = [
        (line.split("|")[1].strip(), name)
        for line in table.splitlines()
        for name in re.findall(r"`(\w+)`", line)
    ]
    assert len(pairs) > 30
    assert [(concept(name).unit, concept(name).name) for _, name in pairs] == pairs
