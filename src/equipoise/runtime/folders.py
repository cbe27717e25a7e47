"""The folders that a run writes: used by one run at a time, and ignored by git."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from equipoise.errors import InputError

RESULT_LAYERS = ("07_model_output", "08_reporting")
_LAYERS = ("02_intermediate", "03_primary", "04_feature", "05_model_input", "06_models")


def make_ignored(folder: Path) -> Path:
    """Make a folder that git ignores, whichever repository it lies in."""
    folder.mkdir(parents=True, exist_ok=True)
    file = folder / ".gitignore"
    if not file.exists() or not file.stat().st_size:
        file.write_text("*\n")
    return folder


@contextmanager
def claimed(output_dir: Path) -> Iterator[None]:
    lock = FileLock(output_dir / ".equipoise.lock", blocking=False)
    try:
        output_dir.mkdir(parents=True, exist_ok=True)
        lock.acquire()
        # Layer by layer, because `output_dir` can be `.` or hold the user's own files.
        for layer in (*_LAYERS, *RESULT_LAYERS):
            make_ignored(output_dir / layer)
    except Timeout:
        raise InputError(f"Another run is using {output_dir}. Wait, or set output_dir.") from None
    except OSError as error:
        raise InputError(f"output_dir cannot be written: {output_dir} ({error.strerror})") from None
    else:
        yield
    finally:
        lock.release()
