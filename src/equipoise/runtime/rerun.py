"""The options that repeat a run, in a form that the shareable report may show."""

import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from omegaconf import OmegaConf

from equipoise.runtime.digest import digest
from equipoise.runtime.folders import make_ignored


def rerun_options(
    project: Path, env: str | None, conf_source: str | Path, overrides: Mapping[str, Any]
) -> str | None:
    """Paths and passwords go into a file in the project folder, which the options only name.

    None if that folder cannot be written.
    """
    options = ["--env", env] if env else []
    saved: dict[str, Any] = {"params": dict(overrides)} if overrides else {}
    if (conf := Path(conf_source).resolve()) != (project / "conf").resolve():
        saved["conf_source"] = str(conf)
    if saved:
        # Even a digest of a password is not for sharing.
        public = saved | {"params": {**overrides, "tracking": None}}
        name = f".equipoise/{digest(OmegaConf.to_yaml(public))[:10]}.yml"
        try:
            make_ignored((project / name).parent)
            (project / name).touch(mode=0o600)
            OmegaConf.save({"run": saved}, project / name)
        except OSError:
            return None
        options += ["--config", name]
    return shlex.join(options)
