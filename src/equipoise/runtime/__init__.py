"""What ties the library to Kedro and MLflow."""
