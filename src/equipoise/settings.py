"""Kedro's project settings."""

from equipoise.runtime.configuration import LayeredConfigLoader, StudyContext
from equipoise.runtime.quiet import quieten_libraries
from equipoise.runtime.session import StudySession

quieten_libraries()

CONFIG_LOADER_CLASS = LayeredConfigLoader
CONTEXT_CLASS = StudyContext
SESSION_CLASS = StudySession

# Kedro-Viz's hooks copy error texts, which can quote a patient's row, out of the data layers.
DISABLE_HOOKS_FOR_PLUGINS = ("kedro-telemetry", "kedro-viz")
