"""One module for each format. `sources.contract` says what a module holds."""

import pkgutil
from functools import cache
from importlib import import_module

from equipoise.sources.contract import Format


@cache
def formats() -> dict[str, Format]:
    """The `FORMAT` of every module here that has one, by name."""
    modules = (
        import_module(f"{__name__}.{found.name}") for found in pkgutil.iter_modules(__path__)
    )
    return {module.FORMAT.name: module.FORMAT for module in modules if hasattr(module, "FORMAT")}
