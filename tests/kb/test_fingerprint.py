import shutil
from pathlib import Path

import pytest

from taxalink import KnowledgeBase, Language
from taxalink.kb import editing
from taxalink.kb.build import build
from taxalink.kb.database import rewriting
from taxalink.kb.writer import writing
from taxalink.languages import get_language
from taxalink.pipeline.editing import live_editing

pytestmark = pytest.mark.usefixtures("kb")

CHANGES = [
    lambda editor: editor.add("zorbo", 562, source="imported"),
    lambda editor: editor.add("zorbo", 562, source="imported", ordinary=True),
    lambda editor: editor.add("zorbo", 562),
    lambda editor: editor.add("zorbo", 562, ordinary=True),
    lambda editor: editor.add("zorbo", 562, topic="diagnoses"),
    lambda editor: editor.add("zorbo", 562, language="en"),
    lambda editor: editor.add("Zorbo", 562),
    lambda editor: editor.add("Zorbo", 561),
    lambda editor: editor.add("Zorbo", 562),  # which only changes their order
    lambda editor: editor.remove("zorbo", 561),
    lambda editor: editor.remove("gato"),
    lambda editor: editor.remove("Mayo"),
    lambda editor: editor.reject("quirmo"),
    lambda editor: editor.reject("mengo"),
]


def fingerprint(path="kb.sqlite"):
    with KnowledgeBase(path) as kb:
        return kb.facts["fingerprint"]


def test_every_edit_changes_it():
    seen = [fingerprint()]
    for change in CHANGES:
        with editing("kb.sqlite") as editor:
            change(editor)
        seen.append(fingerprint())
    assert len(set(seen)) == len(seen)


def test_every_live_edit_changes_it():
    seen = [fingerprint()]
    with live_editing("kb.sqlite") as live:
        for change in CHANGES:
            live.apply(change)
            seen.append(fingerprint())
    assert len(set(seen)) == len(seen)


def test_dropping_a_bundled_name_with_no_removal_changes_it():
    before, names = fingerprint(), KnowledgeBase("kb.sqlite").named("gato")
    with rewriting(Path("kb.sqlite")) as database, writing(database) as writer:
        writer.drop_names(names)
    assert fingerprint() != before


def test_a_name_with_other_plurals_changes_it():
    for code in ("es", "en"):
        Path(code, "xx").mkdir(parents=True)
        shutil.copy(get_language(code).folder / "grammar.toml", Path(code, "xx"))
        with editing(shutil.copy("kb.sqlite", code), Language(Path(code, "xx"))) as editor:
            editor.add("zorbol", 562)
    assert fingerprint("es/kb.sqlite") != fingerprint("en/kb.sqlite")


def test_a_dump_of_the_same_date_and_size_changes_it(dump):
    before, names = fingerprint(), dump / "names.dmp"
    build(dump, "kb.sqlite")
    assert fingerprint() == before
    names.write_text(names.read_text("utf-8").replace("Mayo", "Maya"), "utf-8")
    build(dump, "kb.sqlite")
    assert fingerprint() != before
