"""Lets `mlflow.pyfunc.load_model` open a saved early-warning model."""

from equipoise.onset.portable import load_model

_load_pyfunc = load_model
