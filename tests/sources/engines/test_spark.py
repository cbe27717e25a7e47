import os

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from tests.sources.native_sites import Result

pytestmark = pytest.mark.skipif(
    not os.environ.get("EQUIPOISE_TEST_SPARK"),
    reason="needs Java and the extra `spark`: source .ci/services, or set EQUIPOISE_TEST_SPARK",
)


@pytest.fixture(scope="module")
def options(tmp_path_factory):
    """What a user's credentials would hold, here for a Spark of one core on loopback."""
    from pyspark.sql import SparkSession

    folder = tmp_path_factory.mktemp("spark")
    chosen = {
        "spark.master": "local[1]",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
        "spark.ui.enabled": "false",
        "spark.sql.shuffle.partitions": "1",
        "spark.sql.warehouse.dir": str(folder),
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        yield chosen
        SparkSession.active().stop()


def test_the_same_canonical_tables_as_from_files(native_site, options, tmp_path):
    from equipoise.sources.engines.servers import Server
    from equipoise.sources.settings import DatabaseSettings

    name, tables, from_files = native_site
    database = {"name": name, "engine": "spark", "schemas": [name]}
    with Server(DatabaseSettings(**database), options).connect() as spark:
        spark.create_database(name)
        for table, rows in tables.items():
            arrow = pa.Table.from_pandas(rows)
            types = {f.name: pa.string() if f.type == pa.null() else f.type for f in arrow.schema}
            file = tmp_path / f"{table}.parquet"
            pq.write_table(arrow.cast(pa.schema(types)), file)
            spark.raw_sql(f"CREATE TABLE {name}.{table} USING parquet LOCATION '{file}'")
    Result(tmp_path / "no files", {name: options}, databases=[database]).assert_same_as(from_files)
