"""The folders that a run writes: used by one run at a time, and ignored by git."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from equipoise.errors import InputError
from equipoise.shipped import SHIPPED_GITIGNORE

RESULT_LAYERS = ("07_model_output", "08_reporting")
_LAYERS = ("02_intermediate", "03_primary", "04_feature", "05_model_input", "06_models")
_OLD_GITIGNORE = b"# Patient data, what is made from it, and credentials"  # 0.1.0's first line


def make_ignored(folder: Path) -> Path:
    """Make a folder that git ignores, whichever repository it lies in."""
    folder.mkdir(parents=True, exist_ok=True)
    file = folder / ".gitignore"
    if not file.exists() or not file.stat().st_size:
        file.write_text("*\n")
    return folder


def update_gitignore(project: Path) -> None:
    """That of 0.1.0 knew few formats. It goes last, so that what the user added to it wins."""
    file = project / ".gitignore"
    with suppress(OSError):
        if (old := file.read_bytes()).startswith(_OLD_GITIGNORE):
            file.write_bytes(SHIPPED_GITIGNORE.read_bytes() + b"\n" + old)
            logging.getLogger(__name__).warning("Added every format of records to %s", file)


@contextmanager
def claimed(output_dir: Path) -> Iterator[None]:
    lock = FileLock(output_dir / _LAYERS[0] / ".equipoise.lock", blocking=False)
    try:
        # Layer by layer, because `output_dir` can be `.` or hold the user's own files.
        for layer in (*_LAYERS, *RESULT_LAYERS):
            make_ignored(output_dir / layer)
        lock.acquire()
    except Timeout:
        raise InputError(f"Another run is using {output_dir}. Wait, or set output_dir.") from None
    except OSError as error:
        raise InputError(f"output_dir cannot be written: {output_dir} ({error.strerror})") from None
    else:
        yield
    finally:
        lock.release()
