"""Configuration in layers: shipped defaults, `base`, `local`, the `--env` overlays, `--params`."""

from functools import cached_property
from pathlib import Path
from typing import Any

from kedro.config import OmegaConfigLoader
from kedro.framework.context import KedroContext
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException
from yaml import YAMLError

from equipoise.errors import InputError
from equipoise.parameters import Parameters, check_parameters, flatten, merge
from equipoise.shipped import SHIPPED_CONF


class LayeredConfigLoader(OmegaConfigLoader):
    """The shipped layer lets a study folder outlive the release that made it."""

    def __getitem__(self, key: str) -> dict[str, Any]:
        if key == "parameters":
            return self.parameters().model_dump()
        if key == "credentials":
            return merge({"databases": {}}, *self._layers(key))
        if key == "catalog":
            values = dict(flatten(self["parameters"]))
            for folder in ("input_dir", "output_dir"):
                values[folder] = str(Path(values[folder]).expanduser())
            OmegaConf.register_resolver("parameter", lambda name: values[name], replace=True)
            return {name: entry for layer in self._layers(key) for name, entry in layer.items()}
        return {} if key == "globals" else super().__getitem__(key)

    def parameters(self) -> Parameters:
        return self._parameters

    @cached_property
    def _parameters(self) -> Parameters:
        """Read once, so that a run cannot see two versions of a file."""
        return check_parameters(merge(*self._layers("parameters"), self.runtime_params))

    def _layers(self, key: str) -> list[dict[str, Any]]:
        conf = Path(self.conf_source)
        overlays = self.env.split("+") if self.env else []
        for name in overlays:
            if not (conf / name).is_dir():
                known = ", ".join(sorted(path.name for path in conf.iterdir() if path.is_dir()))
                raise InputError(f"There is no environment {name!r} in {conf}. It has: {known}.")
        folders = [SHIPPED_CONF / "base", *(conf / name for name in ["base", "local", *overlays])]
        patterns = self.config_patterns[key]
        try:
            return [
                self.load_and_merge_dir_config(
                    str(folder),
                    patterns,
                    key,
                    set(),
                    read_environment_variables=key == "credentials",
                )
                for folder in dict.fromkeys(folders)
                if folder.is_dir()
            ]
        except (YAMLError, OmegaConfBaseException, ValueError) as error:
            raise InputError(f"The {key} in {conf} cannot be read: {error}") from None


class StudyContext(KedroContext):
    """Gives nodes their parameters from the one checked model."""

    @property
    def parameters(self) -> Parameters:
        return check_parameters(self.config_loader["parameters"])

    @property
    def params(self) -> dict[str, Any]:
        return dict(self.parameters)

    def _get_parameters(self) -> dict[str, Any]:
        values = self.params
        return {"parameters": values} | {f"params:{name}": value for name, value in flatten(values)}
