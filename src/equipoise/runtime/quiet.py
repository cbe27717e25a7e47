"""Keeps libraries from calling home, and their notes to programmers out of the terminal."""

import logging

from kedro_viz.integrations import pypi

_FOR_PROGRAMMERS = ("DeprecationWarning", "FutureWarning", "Pandas4Warning", "is deprecated")


def quieten_libraries() -> None:
    # Kedro resets `warnings` filters at start-up, but leaves the logger that they go to.
    logging.captureWarnings(True)
    logging.getLogger("py.warnings").addFilter(
        lambda record: not any(kind in record.getMessage() for kind in _FOR_PROGRAMMERS)
    )
    # Kedro-Viz has no setting that stops its version check.
    pypi._PYPI_ENDPOINT = ""
    logging.getLogger(pypi.__name__).disabled = True
