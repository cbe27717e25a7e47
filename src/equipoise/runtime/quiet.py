"""Keeps libraries from calling home, and their notes to programmers out of the terminal."""

import logging
import re
import sys

_FOR_PROGRAMMERS = (
    *("DeprecationWarning", "FutureWarning", "Pandas4Warning", "SyntaxWarning", "TqdmWarning"),
    "is deprecated",
)
_ONLY_THIS_SERVER = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:"


def quieten_libraries() -> None:
    # Kedro resets `warnings` filters at start-up, but leaves the logger that they go to.
    logging.captureWarnings(True)
    logging.getLogger("py.warnings").addFilter(
        lambda record: not any(kind in record.getMessage() for kind in _FOR_PROGRAMMERS)
    )
    if "viz" in sys.argv:
        _keep_kedro_viz_offline()


def _keep_kedro_viz_offline() -> None:
    """Kedro-Viz has no setting for its version check or its web fonts."""
    from kedro_viz import __version__
    from kedro_viz.api import apps
    from kedro_viz.api.rest.responses import version
    from kedro_viz.integrations import pypi

    pypi._PYPI_ENDPOINT = ""
    logging.getLogger(pypi.__name__).disabled = True
    version.get_latest_version = lambda: __version__  # or the page announces the release "None"

    page = apps.HTMLResponse
    apps.HTMLResponse = lambda html: page(
        re.sub(r'<link[^>]*href="https://[^>]*>', "", html),
        headers={"Content-Security-Policy": _ONLY_THIS_SERVER},
    )
