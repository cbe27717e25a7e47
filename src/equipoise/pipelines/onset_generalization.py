"""The onset_generalization pipeline."""

from kedro.pipeline import Pipeline


def create_pipeline() -> Pipeline:
    return Pipeline([], namespace="onset_generalization", prefix_datasets_with_namespace=False)
