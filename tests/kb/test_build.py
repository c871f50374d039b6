import shutil
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

from taxalink import Code, KnowledgeBase
from taxalink.kb.build import build
from taxalink.kb.location import user_kb


def archive(dump, suffix):
    with tarfile.open(f"taxdump.tar.{suffix}", f"w:{suffix}") as tar:
        tar.add(dump)
    return Path(f"taxdump.tar.{suffix}")


@pytest.mark.parametrize("suffix", ["", "gz", "xz", "bz2"])
def test_an_archive_builds_as_its_folder_does(dump, suffix):
    build(dump, Path("a.sqlite"))
    build(archive(dump, suffix), Path("b.sqlite"))
    a, b = KnowledgeBase("a.sqlite"), KnowledgeBase("b.sqlite")
    assert [taxon.name for taxon in b.lineage(562)][1:] == [
        "Bacteria",
        "Escherichia",
        "Escherichia coli",
    ]
    assert a.facts == b.facts


def test_a_dump_saved_on_windows_builds(dump):
    for path in dump.iterdir():
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n") + b"\r\n")
    build(dump, Path("kb.sqlite"))
    assert KnowledgeBase("kb.sqlite").taxon(662101).name == "Escherichia coli"


@pytest.mark.parametrize("suffix", ["gz", "xz", "bz2"])
@pytest.mark.parametrize("kept", [0.01, 0.5, 0.9, 0.995])
def test_a_truncated_archive_leaves_the_old_kb(dump, refused, suffix, kept):
    build(dump, Path("kb.sqlite"))
    path = archive(dump, suffix)
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * kept)])
    assert "truncated" in refused("kb", "build", "--taxdump", path, "--kb", "kb.sqlite")


@pytest.mark.parametrize("name", ["nodes.dmp", "names.dmp"])
@pytest.mark.parametrize("cut", ["in a row", "between rows", "to nothing"])
def test_a_truncated_file_is_noticed(dump, refused, name, cut):
    data = (dump / name).read_bytes()
    end = {"in a row": -9, "between rows": data.rindex(b"\n", 0, -1) + 1, "to nothing": 0}[cut]
    (dump / name).write_bytes(data[:end])
    message = refused("kb", "build", "--taxdump", dump, "--kb", "kb.sqlite")
    assert "truncated" in message
    assert name in message


def test_a_build_replaces_no_other_file(dump, refused):
    Path("notes.db").write_text("precious")
    assert "not a taxalink KB" in refused("kb", "build", "--taxdump", dump, "--kb", "notes.db")


def test_the_default_kb_is_the_core_until_a_build_replaces_it(cli, dump):
    assert cli("kb", "build", "--taxdump", dump, "--kb", "other.sqlite").status == 0
    assert "run kb build" in cli("kb", "show", "900005").err
    assert cli("kb", "build", "--taxdump", dump).status == 0
    assert user_kb().is_relative_to(Path.home())
    assert cli("kb", "show", "900005").rows[0][2] == "Phyllomorpha laciniata"


def test_an_open_kb_keeps_answering_while_it_is_replaced(dump):
    build(dump, Path("kb.sqlite"))
    old = KnowledgeBase("kb.sqlite")
    (dump / "merged.dmp").unlink()
    build(dump, Path("kb.sqlite"))
    assert old.taxon(662101).taxid == 562
    assert KnowledgeBase("kb.sqlite").find(662101) is None


def test_a_damaged_or_newer_kb_is_refused(core, refused):
    Path("cut.sqlite").write_bytes(core.path.read_bytes()[:9000])
    assert "damaged" in refused("kb", "show", "562", "--kb", "cut.sqlite")
    with closing(sqlite3.connect(shutil.copy(core.path, "new.sqlite"))) as connection:
        connection.execute("PRAGMA user_version = 99")
    assert "Upgrade taxalink" in refused("kb", "show", "562", "--kb", "new.sqlite")


def test_the_2025_dump_builds(shared):
    build(shared / "taxdump-2025-slice", Path("kb.sqlite"))
    kb = KnowledgeBase("kb.sqlite")
    assert kb.taxon(2).rank == "domain"
    assert kb.is_under(Code.of(9), kb["Bacteria"])
    assert kb["gatos"] == Code.of(9685)
