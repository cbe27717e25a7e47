"""The five Kedro pipelines: wiring only."""
