import pytest
from tests.sources import support_sites
from tests.sources.common_model_sites import filled_clif, filled_omop
from tests.sources.native_sites import Result, write

SITES = support_sites.SITES | {"filled_clif": filled_clif, "filled_omop": filled_omop}


@pytest.fixture(scope="session", params=SITES)
def native_site(request, tmp_path_factory):
    """A made-up site: its name, its tables, and what DuckDB makes of them as CSV files."""
    name, tables = request.param, SITES[request.param]()
    from_files = Result(write(tmp_path_factory.mktemp("files") / name, tables))
    return name, {path.split("/")[-1].lower(): rows for path, rows in tables.items()}, from_files
