"""The data_engineering pipeline."""

from kedro.pipeline import Pipeline


def create_pipeline() -> Pipeline:
    return Pipeline([], namespace="data_engineering", prefix_datasets_with_namespace=False)
