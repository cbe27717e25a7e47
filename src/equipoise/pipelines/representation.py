"""The representation pipeline."""

from kedro.pipeline import Pipeline


def create_pipeline() -> Pipeline:
    return Pipeline([], namespace="representation", prefix_datasets_with_namespace=False)
