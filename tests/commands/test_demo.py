import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from equipoise.commands import main

RELEASES = {
    "mimic-iii-demo": ("mimiciii-demo/1.4", ["ICUSTAYS.csv", "LICENSE.txt"]),
    "mimic-iv-demo": ("mimic-iv-demo/2.2", ["hosp/patients.csv.gz", "icu/icustays.csv.gz"]),
    "eicu-demo": ("eicu-crd-demo/2.0.1", ["patient.csv.gz", "sqlite/eicu.sqlite3.gz"]),
}


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """A loopback server on which each file holds its own name."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    served, requests = tmp_path / "served", []
    for release, names in RELEASES.values():
        for name in names:
            (served / release / name).parent.mkdir(parents=True, exist_ok=True)
            (served / release / name).write_text(name)
        sums = "".join(f"{hashlib.sha256(name.encode()).hexdigest()} {name}\n" for name in names)
        (served / release / "SHA256SUMS.txt").write_text(sums)

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            requests.append(self.path)

    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=served)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        arguments = ["demo", str(tmp_path / "demos")]
        arguments += ["--server", f"http://127.0.0.1:{server.server_port}"]
        yield SimpleNamespace(
            served=served,
            requests=requests,
            demos=tmp_path / "demos",
            download=lambda: CliRunner().invoke(main, arguments),
        )
        server.shutdown()


def test_downloads_the_tables_and_the_licence(mirror):
    assert mirror.download().exit_code == 0
    assert (mirror.demos / "mimic-iv-demo/icu/icustays.csv.gz").read_text() == "icu/icustays.csv.gz"
    assert (mirror.demos / "mimic-iii-demo/LICENSE.txt").exists()
    assert not (mirror.demos / "eicu-demo/sqlite").exists()
    assert {folder.name for folder in mirror.demos.iterdir()} == set(RELEASES)


def test_a_second_run_fetches_only_what_is_damaged(mirror):
    mirror.download()
    (mirror.demos / "eicu-demo/patient.csv.gz").write_text("damaged")
    mirror.requests.clear()
    assert mirror.download().exit_code == 0
    assert mirror.requests == ["/eicu-crd-demo/2.0.1/patient.csv.gz"]
    assert (mirror.demos / "eicu-demo/patient.csv.gz").read_text() == "patient.csv.gz"


@pytest.mark.parametrize("fault", ["changed", "missing"])
def test_a_failed_download_leaves_no_site_and_is_resumed(mirror, fault):
    file = mirror.served / "mimic-iv-demo/2.2/icu/icustays.csv.gz"
    file.write_text("other") if fault == "changed" else file.unlink()
    result = mirror.download()
    assert result.exit_code == 1
    assert "icustays.csv.gz" in result.output
    assert not (mirror.demos / "mimic-iv-demo").exists()

    file.write_text("icu/icustays.csv.gz")
    mirror.requests.clear()
    assert mirror.download().exit_code == 0
    assert not any("patients" in path for path in mirror.requests)


def test_writes_only_inside_the_demos_folder(mirror):
    (mirror.served / "mimiciii-demo/1.4/SHA256SUMS.txt").write_text(f"{'0' * 64} ../other.csv\n")
    assert "outside its own folder" in mirror.download().output


def test_leaves_a_users_own_folder_alone(mirror):
    own = mirror.demos / "mimic-iii-demo/ICUSTAYS.csv"
    own.parent.mkdir(parents=True)
    own.write_text("mine")
    assert "not a downloaded demo" in mirror.download().output
    assert own.read_text() == "mine"
