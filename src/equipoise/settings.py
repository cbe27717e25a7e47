"""Kedro's project settings."""

import atexit
import gc

from equipoise.runtime.configuration import LayeredConfigLoader, StudyContext
from equipoise.runtime.quiet import quieten_libraries
from equipoise.runtime.session import StudySession

quieten_libraries()
# Importing the libraries makes a million objects that live on; sweeping them often costs seconds.
gc.set_threshold(50_000)
atexit.register(gc.freeze)

CONFIG_LOADER_CLASS = LayeredConfigLoader
CONTEXT_CLASS = StudyContext
SESSION_CLASS = StudySession

# Kedro-Viz's hooks copy error texts, which can quote a patient's row, out of the data layers.
DISABLE_HOOKS_FOR_PLUGINS = ("kedro-telemetry", "kedro-viz")
