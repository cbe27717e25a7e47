"""The decision_regions pipeline."""

from kedro.pipeline import Pipeline


def create_pipeline() -> Pipeline:
    return Pipeline([], namespace="decision_regions", prefix_datasets_with_namespace=False)
