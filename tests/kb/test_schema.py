import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import sqlalchemy as sa

from taxalink import KnowledgeBase, TaxalinkError
from taxalink.kb import CORE, editing
from taxalink.kb.build import build
from taxalink.kb.core import export_core
from taxalink.kb.schema import metadata

taxon_names = metadata.tables["taxon_names"]


def engine(path):
    return sa.create_engine(f"sqlite:///{path}", poolclass=sa.NullPool)


def layout(path):
    inspector = sa.inspect(engine(path))
    views = inspector.get_view_names()
    columns = {
        table: [column["name"] for column in inspector.get_columns(table)]
        for table in (*inspector.get_table_names(), *views)
    }
    return views, columns, {index["name"] for t in columns for index in inspector.get_indexes(t)}


def assert_has_the_schema(path):
    tables = metadata.tables.values()
    assert layout(path) == (
        ["taxon_names"],
        {table.name: table.c.keys() for table in tables},
        {index.name for table in tables for index in table.indexes},
    )


def test_the_metadata_describes_every_kind_of_kb(dump):
    build(dump, "full.sqlite", lexicon=False)
    export_core(KnowledgeBase("full.sqlite"), [], Path("exported.sqlite"))
    metadata.create_all(engine("empty.sqlite"))
    with editing():
        pass
    for path in (CORE, "full.sqlite", "exported.sqlite", "empty.sqlite", KnowledgeBase().path):
        assert_has_the_schema(path)


def test_a_users_table_joins_to_the_view(kb):
    kb("add", "zorbo", 562)
    kb("remove", "Mayo")
    mine = sa.Table("mine", sa.MetaData(), sa.Column("taxid", sa.Integer))
    with engine("mine.sqlite").begin() as connection:
        connection.exec_driver_sql("ATTACH 'kb.sqlite' AS kb")
        mine.create(connection)
        connection.execute(mine.insert().values([(562,), (900002,), (4,)]))
        joined = taxon_names.select().join(mine, mine.c.taxid == taxon_names.c.taxid)
        assert sorted(connection.execute(joined)) == [
            (562, "Escherichia coli", "species"),
            (900002, "Mayo", "genus"),
        ]
        count = connection.scalar(sa.select(sa.func.count()).select_from(taxon_names))
    assert count == KnowledgeBase("kb.sqlite").info()["taxa"]


@pytest.mark.parametrize("release", ["stored", "stored-40581f3"])
@pytest.mark.parametrize("write", ["add zorbo 562", "build --taxdump dump", None])
def test_an_older_kb_gains_the_view_when_it_is_next_written(cli, root, dump, release, write):
    shutil.copy(root / "tests" / "release" / release / "kb.sqlite", "kb.sqlite")
    before = KnowledgeBase("kb.sqlite")
    assert layout("kb.sqlite")[0] == []
    if write:
        assert cli("kb", *write.split(), "--kb", "kb.sqlite").status == 0
    else:
        with editing("kb.sqlite"):
            pass
        assert KnowledgeBase("kb.sqlite").facts == before.facts
    assert_has_the_schema("kb.sqlite")
    assert set(before.lexicon("user")) <= set(KnowledgeBase("kb.sqlite").lexicon("user"))


def test_a_fault_in_a_write_is_explained_and_changes_nothing(kb):
    before = Path("kb.sqlite").read_bytes()

    def edit():
        with editing("kb.sqlite") as editor:
            editor.kb.database.run("PRAGMA query_only = ON")
            editor.add("zorbo", 562)

    with pytest.raises(TaxalinkError, match="cannot be written"):
        edit()
    assert Path("kb.sqlite").read_bytes() == before


@pytest.mark.parametrize(
    "command", ["--help", "annotate note.txt", "kb lineage 562", "kb search gato", "kb export"]
)
def test_reading_does_not_import_sqlalchemy(cli, command):
    cli("kb", "add", "zorbo", 562)  # so that the default KB is the user's own
    Path("note.txt").write_text("Crece un zorbo.")
    run = [sys.executable, "-X", "importtime", "-m", "taxalink", *command.split()]
    imported = subprocess.run(run, capture_output=True, text=True, check=True).stderr
    assert "taxalink.kb.store" in imported
    assert "sqlalchemy" not in imported
