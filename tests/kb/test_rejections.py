import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import taxalink
from taxalink import KnowledgeBase
from taxalink.kb import CORE, editing, renewal
from taxalink.kb.renewal import user_kb


def reject(*words):
    with editing() as editor:
        for word in words:
            editor.reject(word)


def test_only_a_digest_is_stored(cli):
    reject("Quirmández")
    kb = KnowledgeBase()
    assert (kb.is_rejected("quirmandez"), kb.is_rejected("quirmo")) == (True, False)
    assert b"quirm" not in user_kb().read_bytes().lower()
    assert "quirm" not in cli("kb", "export").out.lower()


def test_rejections_are_counted_apart_and_remove_nothing(cli):
    cli("kb", "remove", "tabaco")
    reject("gato", "garapata")
    facts = KnowledgeBase().info()
    assert (facts["removed_names"], facts["rejected_names"], facts["format"]) == (1, 2, 2)
    assert KnowledgeBase().removed == {"tabaco", "tabacos"}
    text = "Su gato tiene una garapata."
    assert taxalink.load().annotate(text) == taxalink.load(kb=CORE).annotate(text) != []


def test_adding_a_name_lifts_its_rejection_and_its_plurals(cli):
    reject("zorbo", "zorbos", "quirmo")
    cli("kb", "add", "Zorbo", "562")
    cli("kb", "remove", "zorbo")
    assert [*map(KnowledgeBase().is_rejected, ("zorbo", "zorbos", "quirmo"))] == [0, 0, 1]


def test_a_rejection_yields_to_a_name_of_the_users(cli):
    cli("kb", "add", "zorbo", "562")
    reject("zorbo")
    assert not KnowledgeBase().is_rejected("zorbo")


@pytest.mark.parametrize("built", [False, True])
def test_rejections_survive_a_build_and_an_upgrade(cli, dump, monkeypatch, built):
    reject("zorbo")
    if built:
        assert cli("kb", "build", "--taxdump", dump).status == 0
    with closing(sqlite3.connect(shutil.copy(CORE, "next.sqlite"))) as core, core:
        core.execute("UPDATE facts SET value = 'next' WHERE name = 'core'")
    monkeypatch.setattr(renewal, "CORE", Path("next.sqlite"))
    kb = KnowledgeBase()
    assert (kb.facts["core"], kb.is_core, kb.is_rejected("zorbo")) == ("next", not built, True)


def test_an_export_carries_rejections(cli, kb):
    reject("zorbo")
    cli("kb", "export", "-o", "mine.tsv")
    assert "Repeated 1 of a review's rejections" in kb("import", "mine.tsv").err
    assert KnowledgeBase("kb.sqlite").is_rejected("zorbo")
    assert kb("export").out == Path("mine.tsv").read_text()


def test_a_word_is_not_imported_as_a_digest(kb):
    Path("a.csv").write_text("name,code,source\nzorbo,,rejected\n")
    result = kb("import", "a.csv")
    assert (result.status, "line 2: a rejection's name is not a digest" in result.err) == (1, True)
