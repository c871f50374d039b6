import os
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest

from taxalink import KnowledgeBase
from taxalink.kb import NotInKbError, editing
from taxalink.kb.database import Database
from taxalink.pipeline.editing import live_editing

pytestmark = pytest.mark.usefixtures("kb")


def add(live, *names):
    for name in names:
        live.apply(lambda editor, name=name: editor.add(name, 562))


def own_names(path="kb.sqlite"):
    with KnowledgeBase(path) as kb:
        return [name.text for name in kb.lexicon("user")]


def rows():
    with closing(sqlite3.connect("kb.sqlite")) as database:
        return sorted(database.iterdump())


@pytest.mark.parametrize("in_place", [False, True])
def test_each_edit_is_in_the_file_at_once(monkeypatch, in_place):
    monkeypatch.setattr("taxalink.kb.live.IN_PLACE", in_place)
    names = ["zorbo", "quirmo", "mengo", "fulo"]
    with live_editing("kb.sqlite") as live:
        for number, name in enumerate(names, 1):
            add(live, name)
            assert own_names() == names[:number]
    assert sorted(map(str, Path().iterdir())) == ["dump", "kb.sqlite"]


def test_a_reader_and_a_hard_link_keep_the_kb_that_they_had():
    with live_editing("kb.sqlite") as live:
        add(live, "zorbo")
        reader = KnowledgeBase("kb.sqlite")
        add(live, "quirmo")
        os.link("kb.sqlite", "backup.sqlite")
        add(live, "mengo", "fulo")
    assert [name.text for name in reader.lexicon("user")] == ["zorbo"]
    assert own_names("backup.sqlite") == ["zorbo", "quirmo"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells whether a file is open")
def test_the_file_is_copied_once_for_many_edits(monkeypatch):
    copies, copy = [], Database.copy_to
    monkeypatch.setattr(Database, "copy_to", lambda *both: copies.append(copy(*both)))
    with live_editing("kb.sqlite") as live:
        add(live, "zorbo", "quirmo", "mengo", "fulo")
    assert len(copies) == 1


def test_another_commands_edit_is_kept(kb):
    with live_editing("kb.sqlite") as live:
        add(live, "zorbo")
        assert kb("add", "quirmo", "562").status == 0
        add(live, "mengo", "fulo")
    assert own_names() == ["zorbo", "quirmo", "mengo", "fulo"]


def test_a_failed_edit_changes_nothing():
    with live_editing("kb.sqlite") as live:
        with pytest.raises(NotInKbError):
            live.apply(lambda editor: (editor.add("zorbo", 562), editor.add("mengo", 4)))
        add(live, "quirmo")
    assert own_names() == ["quirmo"]


@pytest.mark.parametrize(
    ("name", "code"),
    [("quirmo azul", "561|562|H"), ("Zorbo", 562), ("zorbo", 561), ("mengo", 562), ("gato", 2)],
)
def test_restoring_leaves_every_row_as_it_was(name, code):
    with editing("kb.sqlite") as editor:
        editor.add("zorbo", 562, ordinary=True, source="imported")
        editor.add("fulo", 562, source="imported")
        editor.reject("mengos")
    before = rows()
    with editing("kb.sqlite") as editor:
        snapshot = editor.snapshot(name)
        editor.add(name, code)
        editor.reject(name)
    assert rows() != before
    with live_editing("kb.sqlite") as live:
        live.apply(lambda editor: editor.restore(snapshot))
    assert rows() == before
    assert b"quirmo" not in Path("kb.sqlite").read_bytes()
