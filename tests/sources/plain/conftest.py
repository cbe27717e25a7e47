import pytest
from tests.sources.plain.extract import read, write


@pytest.fixture(scope="session")
def clean(tmp_path_factory):
    return read(write(tmp_path_factory.mktemp("clean")))
