import os
import pickle
import uuid

import ibis
import pyarrow as pa
import pytest
from tests.sources.native_sites import Result, mimic_iv, settings

from equipoise.errors import InputError
from equipoise.sources.readers import formats
from equipoise.sources.sites import find_sites, open_source

pytestmark = pytest.mark.skipif(
    not os.environ.get("EQUIPOISE_TEST_POSTGRES"),
    reason="needs PostgreSQL: source .ci/services, or set EQUIPOISE_TEST_POSTGRES",
)


@pytest.fixture(scope="module")
def login():
    from psycopg.conninfo import conninfo_to_dict

    return conninfo_to_dict(os.environ["EQUIPOISE_TEST_POSTGRES"])


@pytest.fixture(scope="module")
def load(login):
    """Puts tables into a schema of their own, and returns its name."""
    import psycopg

    connection = psycopg.connect(autocommit=True, **login)
    backend, schemas = ibis.postgres.from_connection(connection), []

    def into_schema(tables):
        schemas.append(f"test_{uuid.uuid4().hex}")
        backend.create_database(schemas[-1])
        for path, rows in tables.items():
            name, arrow = path.split("/")[-1], pa.Table.from_pandas(rows)
            types = {f.name: "string" if f.type == pa.null() else f.type for f in arrow.schema}
            backend.create_table(name, schema=ibis.schema(types), database=schemas[-1])
            with connection.cursor().copy(f'COPY {schemas[-1]}."{name}" FROM STDIN') as copy:
                for row in arrow.to_pylist():
                    copy.write_row(list(row.values()))
        return schemas[-1]

    yield into_schema
    for schema in schemas:
        backend.drop_database(schema, cascade=True)
    connection.close()


@pytest.fixture(scope="module")
def schema(load):
    return load(mimic_iv())


def databases(*schemas, name="ours", **more):
    return [{"name": name, "engine": "postgres", "schemas": list(schemas), **more}]


def test_the_same_canonical_tables_as_from_files(native_site, load, login, tmp_path):
    name, tables, from_files = native_site
    found = databases(load(tables), name=name)
    Result(tmp_path, {name: login}, databases=found).assert_same_as(from_files)


def test_the_server_filters_and_cannot_be_written_to(schema, login, tmp_path):
    import psycopg

    chosen = settings(databases=databases(schema))
    [site] = find_sites(tmp_path, chosen, {"ours": login})
    with open_source(site, chosen, tmp_path) as source:
        charted = formats()[site.format].read(source).measurements[0].rows
        assert charted.get_backend().name == "postgres"
        assert 224688 not in set(charted.concept.execute())
        with pytest.raises(psycopg.errors.ReadOnlySqlTransaction):
            charted.get_backend().raw_sql(f"DELETE FROM {schema}.patients")


def test_it_is_read_again_unless_its_version_is_pinned(schema, login, tmp_path):
    def fingerprint(**pin):
        chosen = settings(databases=databases(schema, **pin))
        return find_sites(tmp_path, chosen, {"ours": login})[0].fingerprint()

    assert fingerprint() != fingerprint()
    assert fingerprint(source_version="2.2") == fingerprint(source_version="2.2")
    assert fingerprint(source_version="2.2") != fingerprint(source_version="3.1")


def test_credentials_may_come_from_the_environment(schema, login, tmp_path, monkeypatch):
    names = {
        "host": "HOST",
        "port": "PORT",
        "user": "USER",
        "password": "PASSWORD",
        "dbname": "DATABASE",
    }
    for key, value in login.items():
        monkeypatch.setenv(f"PG{names[key]}", value)
    assert find_sites(tmp_path, settings(databases=databases(schema)))[0].format == "mimic-iv"


def test_credentials_are_neither_shown_nor_pickled(schema, login, tmp_path):
    chosen = settings(databases=databases(schema))
    sites = find_sites(tmp_path, chosen, {"ours": login})
    assert login["password"] not in repr(sites)
    with pytest.raises(TypeError, match="never pickled"):
        pickle.dumps(sites)
    with pytest.raises(InputError, match=r"databases\.ours in conf/local") as refusal:
        find_sites(tmp_path, chosen, {"ours": login | {"password": "hunter2"}})
    assert "hunter2" not in str(refusal.value)
    assert login["user"] not in str(refusal.value)


def test_a_missing_schema_table_or_column_is_named(load, login, tmp_path):
    def find(name):
        find_sites(tmp_path, settings(databases=databases(name)), {"ours": login})

    tables = mimic_iv()
    with pytest.raises(InputError, match="schema it's absent has no table"):
        find("it's absent")
    with pytest.raises(InputError, match="no table inputevents"):
        find(load({name: rows for name, rows in tables.items() if "input" not in name}))
    tables["icu/icustays"].pop("outtime")
    with pytest.raises(InputError, match="icustays of ours has no column outtime"):
        find(load(tables))


def test_the_servers_error_does_not_quote_a_cell(load, login, tmp_path):
    tables = mimic_iv()
    tables["icu/outputevents"]["value"] = "Jane Doe"
    with pytest.raises(InputError, match="outputevents of ours cannot be read") as refusal:
        Result(tmp_path, {"ours": login}, databases=databases(load(tables)))
    assert "Jane" not in str(refusal.value)
    assert refusal.value.__suppress_context__
