import hashlib
import shutil
import sqlite3
import subprocess
import sys
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

from taxalink import Code, KnowledgeBase
from taxalink.commands import terminal
from taxalink.kb.build import build
from taxalink.kb.renewal import user_kb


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
    assert (kb.taxon(10239).rank, kb["virus"]) == ("acellular root", Code.of(10239))


def test_new_taxdump_has_more_columns_and_files(dump):
    nodes = dump / "nodes.dmp"
    nodes.write_text(nodes.read_text().replace("\t|\n", "\t|\t11\t|\t\t|\t1\t|\n"))
    (dump / "rankedlineage.dmp").write_text("2\t|\tBacteria\t|\n")
    build(archive(dump, "gz"), "kb.sqlite")
    assert KnowledgeBase("kb.sqlite").taxon(562) == (
        562,
        "Escherichia coli",
        "species",
        561,
        "Bacteria",
    )


def test_the_old_kb_answers_during_a_build_and_after_a_kill(kb, dump):
    program = (
        "from taxalink.kb.build import build, log;"
        "log.info = lambda message, *_: 'Index' in message and (print(flush=True), input());"
        "build('dump', 'kb.sqlite')"
    )
    (dump / "merged.dmp").unlink()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", program], **pipes) as builder:
        assert builder.stdout.readline()
        assert kb("lineage", 662101).rows[0][1] == "562"
        builder.kill()
    assert kb("lineage", 662101).rows[0][1] == "562"


@pytest.fixture
def mirror(server, dump):
    data = archive(dump, "gz").read_bytes()
    md5 = f"{hashlib.md5(data).hexdigest()}  taxdump.tar.gz\n".encode()
    server.files = {"/taxdump.tar.gz": data, "/taxdump.tar.gz.md5": md5}
    return "kb", "build", "--url", f"{server.url}/taxdump.tar.gz", "--kb", "kb.sqlite"


def test_a_build_downloads_the_dump(cli, mirror, monkeypatch):
    bars = []
    monkeypatch.setattr(terminal, "_with_a_bar", lambda items, name, _: bars.append(name) or items)
    result = cli(*mirror)
    assert (result.status, result.out) == (0, "")
    assert "Downloading" in bars
    assert KnowledgeBase("kb.sqlite").facts["dump_date"] == "2025-03-01"
    assert {path.name for path in Path().iterdir()} == {"dump", "taxdump.tar.gz", "kb.sqlite"}


def test_a_download_that_goes_wrong(refused, server, mirror):
    server.cut = {"/taxdump.tar.gz"}
    assert "the download failed" in refused(*mirror)
    server.cut = set()
    server.files["/taxdump.tar.gz"] += b"\0"
    assert "does not match its checksum" in refused(*mirror)
    server.files["/taxdump.tar.gz.md5"] = b"<html>Sign in"
    assert "holds no md5" in refused(*mirror)
    server.files.clear()
    assert "answered 404" in refused(*mirror)


@pytest.mark.parametrize(
    "taxa",
    [
        {2: "Bacteria", 561: "Zymomonas", 562: "Zymomonas mobilis"},
        {2: "Bacteria", 70000001: "Escherichia", 70000002: "Escherichia coli"},
        {70000001: "d__Bacteria"},
    ],
    ids=["NCBI's ids for other taxa", "other ids for NCBI's taxa", "nothing in common"],
)
def test_a_dump_with_ids_of_its_own_is_refused(kb, refused, taxa):
    Path("other").mkdir()
    rows = {1: "root", **taxa}.items()
    nodes = (f"{taxid}\t|\t1\t|\tno rank\t|\t\t|\t0\t|\n" for taxid, _ in rows)
    names = (f"{taxid}\t|\t{name}\t|\t\t|\tscientific name\t|\n" for taxid, name in rows)
    Path("other/nodes.dmp").write_text("".join(nodes))
    Path("other/names.dmp").write_text("".join(names))
    assert "not NCBI's" in refused("kb", "build", "--taxdump", "other", "--kb", "kb.sqlite")
