"""Equipoise: three studies of clinical practice on hospital records."""

import os

__version__ = "0.1.0"

# MLflow reads these on import, and Kedro's plug-in on every command.
os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
os.environ["MLFLOW_MODEL_CATALOG_URI"] = ""
os.environ["KEDRO_DISABLE_TELEMETRY"] = "true"
