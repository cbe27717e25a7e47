"""Downloading PhysioNet's open demos."""

from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import pooch

from equipoise.errors import InputError
from equipoise.progress import track

CHECKSUMS = "SHA256SUMS.txt"


@dataclass(frozen=True)
class Demo:
    site: str
    title: str
    release: str
    doi: str


DEMOS = (
    Demo("mimic-iii-demo", "MIMIC-III demo 1.4", "mimiciii-demo/1.4", "10.13026/C2HM2Q"),
    Demo("mimic-iv-demo", "MIMIC-IV demo 2.2", "mimic-iv-demo/2.2", "10.13026/dp1f-ex47"),
    Demo("eicu-demo", "eICU demo 2.0.1", "eicu-crd-demo/2.0.1", "10.13026/4mxk-na84"),
)


def download_demo(demo: Demo, folder: Path, server: str) -> int:
    """Make `folder/<site>` hold the demo's verified tables and licence, and count the files.

    The site appears only once it is whole. A later call keeps the files that are right.
    """
    site = folder / demo.site
    if site.exists() and not (site / CHECKSUMS).is_file():
        raise InputError(f"{site} exists and is not a downloaded demo. Choose another folder.")
    target = site if site.exists() else folder / f".{demo.site}.partial"
    address = f"{server.rstrip('/')}/{demo.release}"
    pooch.get_logger().setLevel("ERROR")

    if target != site:
        (target / CHECKSUMS).unlink(missing_ok=True)
    _fetch(address, CHECKSUMS, None, target)
    checksums = _wanted_files(target / CHECKSUMS, address)
    for name, checksum in track(checksums.items(), demo.title, len(checksums)):
        _fetch(address, name, f"sha256:{checksum}", target)
    target.rename(site)
    return len(checksums)


def _wanted_files(listing: Path, address: str) -> dict[str, str]:
    lines = (line.split(maxsplit=1) for line in listing.read_text("utf-8").splitlines())
    wanted = {
        fields[1].lstrip("*"): fields[0]
        for fields in lines
        if len(fields) == 2 and fields[1].endswith((".csv", ".csv.gz", "LICENSE.txt"))
    }
    if not wanted:
        raise InputError(f"{address}/{CHECKSUMS} lists no table.")
    folder = listing.parent.resolve()
    if not all((folder / name).resolve().is_relative_to(folder) for name in wanted):
        raise InputError(f"{address}/{CHECKSUMS} lists a file outside its own folder.")
    return wanted


def _fetch(address: str, name: str, checksum: str | None, folder: Path) -> None:
    url, file = f"{address}/{name}", folder / PurePosixPath(name)
    try:
        pooch.retrieve(url, checksum, file.name, file.parent)
    except OSError as error:  # the errors of `requests` too
        raise InputError(
            f"Could not download {url}: {error}\nRun the command again to go on from this file."
        ) from None
    except ValueError as error:
        raise InputError(f"{url} was not kept: {error}") from None
