"""Queries of a real PostgreSQL, which these tests start on loopback; and of SQLite."""

import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import traceback
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

import pandas as pd
import psycopg
import pytest

from core.errors import UserError
from core.sources import sql
from tests.support import free_port, needs, read_csv, table_of, wait_for

SECRET = "Zebra7@quartz/%:only for tests"
WORDS = ("Zebra7", "quartz")


@pytest.fixture(scope="module")
def postgres(patients):
    """Its host, port and database. It has `patients` as a table."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    needs(found, "PostgreSQL")
    programs, port = Path(found).resolve().parent, free_port()
    user = {"user": "postgres"} if os.geteuid() == 0 else {}  # it refuses to run as root
    with tempfile.TemporaryDirectory() as folder:  # pytest's own folders are closed to other users
        (Path(folder) / "password").write_text(SECRET)
        if user:
            shutil.chown(folder, **user)
        options = {"cwd": folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, **user}
        made = "-D data -U reader --pwfile password -A scram-sha-256 -E UTF8 --no-locale --no-sync"
        subprocess.run([programs / "initdb", *made.split()], check=True, **options)
        served = [
            "-D",
            "data",
            "-h",
            "127.0.0.1",
            "-p",
            str(port),
            "-k",
            "",
            "-F",
            "-c",
            "timezone=Asia/Tokyo",
        ]
        with subprocess.Popen([programs / "postgres", *served], **options) as server:
            try:
                ready = [programs / "pg_isready", "-q", "-h", "127.0.0.1", "-p", str(port)]
                wait_for(lambda: subprocess.run(ready).returncode == 0, 30)
                address = f"127.0.0.1:{port}/postgres"
                with psycopg.connect(url(address)) as connection:
                    connection.execute(
                        "CREATE TABLE patients (id text, practice text, phone text, age int, sex char(3), "
                        "bmi numeric(4, 1), waist real, smoker text, region text, ill smallint); "
                        "CREATE SEQUENCE tickets"
                    )
                    with connection.cursor().copy("COPY patients FROM STDIN (FORMAT csv)") as copy:
                        copy.write(patients.to_csv(index=False, header=False))
                yield address
            finally:
                server.terminate()


def url(address, password=SECRET):
    return f"postgresql://reader:{quote(password, safe='')}@{address}"


@pytest.fixture
def run(riskmap, scope, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RISKMAP_WORKSPACE", str(scope.workspace.root))
    monkeypatch.setattr(sql, "ROWS_A_CHUNK", 400)
    return riskmap


def assert_secret_is_in_none(scope, *texts):
    stored = [path.read_bytes() for path in scope.workspace.root.rglob("*") if path.is_file()]
    assert stored
    for held in (*stored, *(str(text).encode() for text in texts)):
        assert not any(word.encode() in held for word in WORDS)


def test_a_query_gives_the_study_that_its_file_does_and_leaves_no_password(
    run, scope, postgres, patients, monkeypatch
):
    query = ("--query", "SELECT * FROM patients ORDER BY id;")
    said = [run("import", *query, "--database", url(postgres), "--study", "s", "--outcome", "ill")]
    pd.testing.assert_frame_equal(scope.study("s").rows.frame, table_of(patients, outcome="ill").frame)

    monkeypatch.setenv(
        "RISKMAP_SOURCE_URL", f"postgres://reader@{postgres}?password={quote(SECRET, safe='')}"
    )
    Path("next.sql").write_text("-- next month\nSELECT * FROM patients WHERE age > 25", "utf-16")
    said += [run("score", "s", *query, "--out", "risks.csv"), run("refresh", "s", "next.sql")]
    assert read_csv("risks.csv")["id"].tolist() == patients["id"].tolist()
    assert said[-1]["rows"] == (patients["age"] > 25).sum()
    assert [version.source for version in scope.study("s").versions()] == ["next.sql", "a SQL query"]
    assert_secret_is_in_none(scope, *said, run("audit"), run("import", "--help", as_json=False))


def test_types_are_kept_and_signs_stay_text(run, scope, postgres):
    query = """
        SELECT lpad(n::text, 5, '0') AS id, n % 2 = 0 AS ill,
            CASE WHEN n > 500 THEN 9007199254740993 + n END AS mrn, (n / 1000.0)::numeric(6, 3) + 1 AS dose,
            CASE WHEN n > 3 THEN n * n * 1e-7::float8 WHEN n = 2 THEN 'NaN' END AS trace,
            DATE '2026-03-04' + n AS seen,
            TIMESTAMPTZ '2026-03-04 20:00+00' AS called_at, n * n * INTERVAL '12 hours' AS wait,
            CASE WHEN n % 3 = 0 THEN ':a 5%' WHEN 'x' LIKE '%s' THEN '' ELSE '%(b)s' END AS sign
        FROM generate_series(1, 900) n
    """
    run(
        "import",
        "--query",
        query,
        "--database",
        url(postgres),
        "--study",
        "s",
        "--outcome",
        "ill",
        "--id",
        "id",
    )
    rows = scope.study("s").rows.frame.set_index("id")
    assert rows.loc["00600"].to_dict() == {
        "ill": "Yes",
        "mrn": "9007199254741593",
        "dose": 1.6,
        "trace": pytest.approx(0.036),
        "seen": pd.Timestamp("2026-03-04") + pd.Timedelta(days=600),
        "called_at": pd.Timestamp("2026-03-05 05:00"),
        "wait": 180_000,
        "sign": ":a 5%",
    }
    assert rows.loc["00004", ["ill", "dose", "sign"]].tolist() == ["Yes", 1.004, "%(b)s"]
    assert rows.loc["00004", "trace"] == pytest.approx(1.6e-6)
    assert rows.loc["00002", ["mrn", "trace"]].isna().all()


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM patients",
        "WITH gone AS (DELETE FROM patients RETURNING *) SELECT * FROM gone",
        "SELECT 1; COMMIT; DELETE FROM patients; COMMIT",
        "SELECT nextval('tickets')",
    ],
)
def test_a_query_changes_nothing(postgres, patients, query):
    with pytest.raises(UserError, match="could not be run"):
        sql.read_query(url(postgres), query)
    with psycopg.connect(url(postgres)) as connection:
        state = connection.execute("SELECT count(*), (SELECT is_called FROM tickets) FROM patients")
        assert state.fetchone() == (len(patients), False)


def test_rows_come_a_chunk_at_a_time_so_a_limit_stops_an_endless_result(postgres, monkeypatch):
    monkeypatch.setattr("core.reading.limits.MAX_CELLS", 50_000)
    with pytest.raises(UserError, match="the limit is 50,000 cells"):
        sql.read_query(url(postgres), "SELECT generate_series(1, 1000000000000), 2")


def test_no_mistake_shows_the_password(run, scope, postgres):
    host, good = postgres.partition("/")[0], quote(SECRET, safe="")
    for address, query, message in (
        (url(postgres, "Zebra7 is wrong"), "SELECT 1", "password authentication failed"),
        (f"postgresql://reader@{postgres}?password=Zebra7", "SELECT 1", "password authentication failed"),
        (f"postgresql://reader:{SECRET}@{postgres}", "SELECT 1", "is written %40"),
        (f"postgresql//reader:{good}@{postgres}", "SELECT 1", "URL cannot be read"),
        ("postgresql://reader:Zebra7", "SELECT 1", "URL cannot be read"),
        (f"{url(host)}/postgres&password=Zebra7", "SELECT 1", "does not exist"),
        (f"{url(postgres)}?sslmode={good}", "SELECT 1", "invalid sslmode"),
        (url(postgres).replace("postgresql", "nosuch", 1), "SELECT 1", "knows no database 'nosuch'"),
        (url(postgres), f"SELECT '{SECRET}'::int", "invalid input syntax"),
        (url(postgres), "SELECT * FROM patience", '"patience" does not exist'),
        (url(postgres), "SELECT * FROM patients WHERE false", "gave no rows"),
    ):
        said = run("import", "--study", "s", "--query", query, "--database", address, fails=True)
        assert message in said
        with pytest.raises(UserError) as raised:
            sql.read_query(address, query)
        assert_secret_is_in_none(scope, said, traceback.format_exception(raised.value))
    assert_secret_is_in_none(scope, run("import", url(postgres), "--study", "s", fails=True))
    assert_secret_is_in_none(scope, run("train", url(postgres), fails=True))


def test_a_missing_driver_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    monkeypatch.setitem(sys.modules, "pymysql", None)
    with pytest.raises(UserError, match="Install the `postgres` extra"):
        sql.read_query("postgresql://reader@127.0.0.1/none", "SELECT 1")
    with pytest.raises(UserError, match="Install pymysql"):
        sql.read_query("mysql+pymysql://reader@127.0.0.1/none", "SELECT 1")


def test_sqlite_is_read_and_never_written_or_made(run, scope, patients, tmp_path):
    with closing(sqlite3.connect("clinic.db")) as connection:
        patients.to_sql("patients", connection, index=False)
    before, given = (
        Path("clinic.db").read_bytes(),
        ("import", "--study", "s", "--outcome", "ill", "--database"),
    )
    run(*given, "sqlite:///clinic.db", "--query", "SELECT * FROM patients")
    pd.testing.assert_frame_equal(scope.study("s").rows.frame, table_of(patients, outcome="ill").frame)
    assert "readonly" in run(*given, "sqlite:///clinic.db", "--query", "DROP TABLE patients", fails=True)
    assert "no SQLite file" in run(*given, "sqlite:///other.db", "--query", "SELECT 1", fails=True)
    assert Path("clinic.db").read_bytes() == before
    assert not Path("other.db").exists()
