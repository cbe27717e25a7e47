import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """The folder of open data sets that docs/contributing.md describes."""
    folder = os.environ.get("EQUIPOISE_TEST_DATA")
    if not folder:
        pytest.skip("real-data test: set EQUIPOISE_TEST_DATA to run it")
    return Path(folder).resolve(strict=True)
