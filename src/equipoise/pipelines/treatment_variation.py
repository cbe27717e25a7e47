"""The treatment_variation pipeline."""

from kedro.pipeline import Pipeline


def create_pipeline() -> Pipeline:
    return Pipeline([], namespace="treatment_variation", prefix_datasets_with_namespace=False)
