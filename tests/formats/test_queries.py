import sqlite3
from pathlib import Path

import pytest

import taxalink

URL, ALL = "sqlite:///records.db", "SELECT * FROM notes"


@pytest.fixture
def records():
    with sqlite3.connect("records.db") as database:
        database.execute("CREATE TABLE notes (id INTEGER, nhc TEXT, texto TEXT)")
        database.execute("INSERT INTO notes VALUES (1, '007', 'Un gato; 5%'), (2, '008', NULL)")
    database.close()


@pytest.mark.usefixtures("records")
def test_a_query_is_read_as_a_table(cli):
    result = cli("annotate", URL, "--query", f"{ALL} WHERE texto LIKE '%;%'", "--keep", "nhc")
    assert [(row[0], row[5], row[-1]) for row in result.rows[1:]] == [("1", "gato", "007")]
    assert [len(n.mentions) for n in taxalink.load().annotate_notes(URL, query=ALL)] == [1, 0]


@pytest.mark.usefixtures("records")
@pytest.mark.parametrize(
    ("url", "query", "cause"),
    [
        (URL, "DELETE FROM notes", "one SELECT"),
        (URL, f"{ALL}; DROP TABLE notes", "one SELECT"),
        (URL, "WITH x AS (SELECT 1) DELETE FROM notes RETURNING *", "readonly"),
        (URL, "SELECT * FROM other", "no such table"),
        ("sqlite:///missing.db", ALL, "no such file"),
        ("nosuch://user:secret@127.0.0.1/x", ALL, "no such kind"),
    ],
)
def test_nothing_is_written_and_no_password_is_shown(refused, url, query, cause):
    message = refused("annotate", url, "--query", query)
    assert cause in message
    assert "secret" not in message


def test_postgresql(cli, psql, monkeypatch):
    psql("ALTER ROLE owner PASSWORD 's3cr@t'; CREATE TABLE notes (id int, day date, text text)")
    psql("INSERT INTO notes SELECT n, '2025-01-09', 'Niña con SARM' FROM generate_series(1, 600) n")
    url = f"postgresql+psycopg://owner@127.0.0.1:{psql.port}/postgres"
    monkeypatch.setenv("TAXALINK_DB_PASSWORD", "mistaken")
    wrong = cli("annotate", url, "--query", ALL)
    assert (wrong.status, "authentication failed" in wrong.err) == (1, True)
    assert "mistaken" not in wrong.err
    monkeypatch.setenv("TAXALINK_DB_PASSWORD", "s3cr@t")
    like = f"{ALL} WHERE text LIKE 'Niña%'"
    assert cli("annotate", url, "--query", like, "--keep", "day", "-o", "r.sqlite").status == 0
    rows = taxalink.find("r.sqlite", since="2025-W02", until="2025-W02")
    assert (len(rows), rows[0]["start"], rows[0]["day"]) == (600, 9, "2025-01-09")
    assert b"s3cr" not in Path("r.sqlite").read_bytes()
    deleting = "WITH gone AS (DELETE FROM notes RETURNING *) SELECT * FROM gone"
    assert cli("annotate", url, "--query", deleting).status == 1
    assert psql("SELECT count(*) FROM notes") == "600\n"
