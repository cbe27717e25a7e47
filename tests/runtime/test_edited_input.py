"""An edit that keeps a file's size and modification time."""

import os
from types import SimpleNamespace

import pytest

from equipoise.sources.sites import Site


def edit_in_secret(file, offset):
    was = file.stat()
    while file.stat().st_ctime_ns == was.st_ctime_ns:  # the file system's clock ticks slowly
        with file.open("r+b") as stream:
            stream.seek(offset)
            stream.write(b"1")
        os.utime(file, ns=(was.st_atime_ns, was.st_mtime_ns))


@pytest.fixture
def site(tmp_path):
    return Site("a", "plain", tmp_path, paths={"stays": tmp_path / "stays.csv"})


def test_it_is_noticed_anywhere_in_a_large_file(site):
    site.paths["stays"].write_bytes(bytes(16_000_000))
    before, cited = site.fingerprint(), site.fingerprint(strict=False)
    assert site.fingerprint() == before
    edit_in_secret(site.paths["stays"], 500_000)  # between two samples
    assert site.fingerprint() != before
    assert site.fingerprint(strict=False) == cited


def test_it_is_noticed_in_a_small_file_on_a_disk_without_change_times(site, monkeypatch):
    file = site.paths["stays"]
    file.write_bytes(bytes(900_000))
    names = ("st_size", "st_mode", "st_mtime_ns", "st_ctime_ns", "st_ino")
    frozen = SimpleNamespace(**{name: getattr(file.stat(), name) for name in names})
    before = site.fingerprint()
    edit_in_secret(file, 899_999)
    with monkeypatch.context() as patch:
        patch.setattr(type(file), "stat", lambda *_, **__: frozen)
        after = site.fingerprint()
    assert after != before
