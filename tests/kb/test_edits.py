import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import openpyxl
import pytest

import taxalink
from taxalink import Code, KnowledgeBase
from taxalink.kb import CORE, editing, renewal
from taxalink.kb.build import build


def meanings(name, path=None):
    return [(str(n.code), n.kind.source) for n in KnowledgeBase(path).named(name)]


def test_an_added_name_changes_the_next_run(cli):
    assert cli("kb", "add", "Zorbo", "Felis catus").status == 0
    assert [str(m.code) for m in taxalink.load().annotate("Vive con dos zorbos.")] == ["9685"]
    assert cli("kb", "remove", "zorbos").status == 0
    assert taxalink.load().annotate("Vive con dos zorbos.") == []


def test_the_users_latest_meaning_comes_first_and_goes_first(cli):
    cli("kb", "add", "gato", "9615")
    assert "overrules 'gato' for 9685" in cli("kb", "add", "gato", "2|H").err
    assert meanings("gatos") == [("2|H", "user"), ("9615", "user"), ("9685", "bundled")]
    cli("kb", "remove", "gato")
    assert meanings("gato") == [("9685", "bundled")]
    cli("kb", "remove", "gato")
    assert meanings("gatos") == []


def test_edits_survive_a_build(cli, dump):
    for edit in ("add zorbo 9685|9615|H", "remove tabaco", "remove Eukaryota"):
        assert cli("kb", *edit.split()).status == 0
    before = cli("kb", "export").out
    for _ in range(2):
        assert cli("kb", "build", "--taxdump", dump).status == 0
        assert cli("kb", "export").out == before
    assert meanings("zorbo") == [("9615|9685|H", "user")]  # though this dump lacks both ids
    assert meanings("tabaco") == meanings("eukaryota") == []
    assert KnowledgeBase().taxon(2759).name == "Eukaryota"


def test_an_edit_during_a_build_is_kept(kb, dump, monkeypatch):
    monkeypatch.setattr("taxalink.kb.build.log.info", lambda *message: kb("add", "zorbo", 562))
    build(dump, "kb.sqlite")
    assert meanings("zorbo", "kb.sqlite") == [("562", "user")]


@pytest.mark.parametrize("built", [False, True])
def test_an_upgrade_brings_its_names_under_the_edits(cli, dump, monkeypatch, built):
    if built:
        cli("kb", "build", "--taxdump", dump)
    cli("kb", "add", "zorbo", "562")
    cli("kb", "remove", "tabaco")
    with closing(sqlite3.connect(shutil.copy(CORE, "next.sqlite"))) as core, core:
        core.execute("UPDATE facts SET value = 'next' WHERE name = 'core'")
        core.execute("UPDATE names SET concept = 4085 WHERE text = 'tabaco'")
        core.execute("UPDATE names SET concept = 2 WHERE text = 'gato'")
    monkeypatch.setattr(renewal, "CORE", Path("next.sqlite"))
    assert meanings("gato") == [("2", "bundled")]
    assert (meanings("zorbo"), meanings("tabaco")) == ([("562", "user")], [])
    assert KnowledgeBase().is_core is not built


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("add", "zorbo", "3"), "was deleted"),
        (("add", "zorbo", "4"), "does not exist in the dump"),
        (("add", "zorbo", "Xyzzy"), "is not a name"),
        (("add", "562", "562"), "has no letter"),
        (("add", "=cmd()", "562"), "begins with one of"),
        (("add", "z" * 201, "562"), "over 200 characters"),
        (("remove", "zorbo"), "is not a name"),
        (("remove", "Mayo", "562"), "is not a name for 562"),
        (("import", "absent.csv"), "no such file"),
        (("import", "dump/merged.dmp"), "no row could be imported"),
    ],
)
def test_a_bad_edit_changes_nothing(kb, refused, arguments, message):
    assert message in refused("kb", *arguments, "--kb", "kb.sqlite")


def test_the_core_itself_is_never_changed(refused, dump):
    assert "own core" in refused("kb", "add", "zorbo", "562", "--kb", CORE)
    assert "own core" in refused("kb", "build", "--taxdump", dump, "--kb", CORE)
    assert "run kb build" in refused("kb", "add", "zorbo", "900005")
    assert KnowledgeBase().path == CORE


def test_a_killed_edit_leaves_the_kb_whole(kb):
    program = (
        "import os; from taxalink.kb import editing\n"
        "with editing('kb.sqlite') as editor:\n"
        "    editor.kb.database.run('PRAGMA cache_spill = 1')\n"
        "    editor.kb.database.run('PRAGMA cache_size = 1')\n"
        "    [editor.add(f'zorbo {n}', 562) for n in range(2000)]; os._exit(9)"
    )
    assert subprocess.call([sys.executable, "-c", program]) == 9
    assert kb("export").rows[1:] == []
    assert kb("search", "Mayo").rows[0][1] == "900002"


def test_a_code_is_stored_as_given(kb):
    with editing("kb.sqlite") as editor:
        editor.add("zorbo", "662101|H")
    assert KnowledgeBase("kb.sqlite")["zorbo"] == Code.parse("662101|H")
    assert "zorbo" in [row[4] for row in kb("show", "562|H").rows]


def test_search_gives_the_current_id_of_a_name_added_by_a_merged_one(kb):
    kb("add", "zorbo", "662101")
    assert kb("search", "zorbo", "zorbos", "zorbbo").rows[0][1] == "562"
    assert KnowledgeBase("kb.sqlite").search("zorbo")[0].code == Code.of(562)


def test_a_taxon_may_be_given_in_any_written_form():
    with editing() as editor:
        assert editor.add("zorbo", "E. coli").code == Code.of(562)


def test_a_running_pipeline_keeps_the_kb_that_it_opened(kb):
    running = taxalink.load(kb="kb.sqlite")
    kb("add", "zorbo", "562")
    kb("remove", "gato")
    assert [m.text for m in running.annotate("un zorbo y un gato")] == ["gato"]
    assert [m.text for m in taxalink.load(kb="kb.sqlite").annotate("un zorbo y un gato")] == [
        "zorbo"
    ]


def test_a_removed_name_does_not_return_as_a_misspelling(cli):
    cli("kb", "remove", "estafilococo")
    assert taxalink.load().annotate("Crece un estafilococo.") == []


ROWS = [["name", "code"], ["zorbón", 562], ["bicho, el", "2|H"], ["fulanillo", "Mayo"]]
EXPECTED = [["zorbón", "562"], ["bicho, el", "2|H"], ["fulanillo", "900002"]]


@pytest.mark.parametrize(
    "data",
    [
        "name\tcode\nzorbón\t562\nbicho, el\t2|H\nfulanillo\tMayo\n".encode(),
        'name,taxid\nzorbón,562.0\n"bicho, el",H|2\n\nfulanillo,Mayo'.encode("utf-8-sig"),
        "Lista;\r\nCÓDIGO;Nombre\r\n562;zorbón\r\n2|H;bicho, el\r\nMayo;fulanillo".encode("cp1252"),
        "zorbón\t562\nbicho, el\t2|H\nfulanillo\tMayo\n".encode("utf-16"),
    ],
)
def test_a_list_as_users_save_it(kb, data):
    Path("list.csv").write_bytes(data)
    assert kb("import", "list.csv").err.endswith("Added 3, already there 0, rejected 0.\n")
    assert [row[:2] for row in kb("export").rows[1:]] == EXPECTED
    assert "Added 0, already there 3" in kb("import", "list.csv").err


def test_a_second_import_corrects_the_ordinary_column(kb):
    for answer in ("no", "yes"):
        Path("a.csv").write_text(f"name,code,ordinary\nzorbo,562,{answer}\n")
        kb("import", "a.csv")
    assert kb("export").rows[1:] == [["zorbo", "562", "yes", "es", "imported"]]


def test_a_workbook(kb, refused):
    book = openpyxl.Workbook()
    book.active.append(["Notas"])
    sheet = book.create_sheet()
    for row in [["Mis nombres"], [], *ROWS]:
        sheet.append(row)
    book.save("list.xlsx")
    kb("import", "list.xlsx")
    assert [row[:2] for row in kb("export").rows[1:]] == EXPECTED
    book.copy_worksheet(sheet)["C3"] = "ordinary"
    book.save("list.xlsx")
    assert "several sheets" in refused("kb", "import", "list.xlsx")
    Path("list.xlsx").write_text("name,code")
    assert "not an xlsx workbook" in refused("kb", "import", "list.xlsx")


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("ncbi-taxo-names-spanish_v2.dmp", '562\tBacillus coli\t\tsynonym\t"zorbo" común'),
        ("TAXONOMIC-VERNACULAR-ES-LATEST.txt", '562\tEscherichia coli\t"zorbo" común\tgbif'),
        ("VERNACULAR.txt", '"562"\t"Escherichia coli"\t"zorbo común"\t"gbif"'),
    ],
)
def test_the_public_dictionaries(kb, name, line):
    Path(name).write_text(f"{line}\n562\n38.568\n", "utf-8")
    told = kb("import", name).err
    assert "line 2: the name is empty" in told
    assert "line 3: the code has a thousands separator" in told
    assert meanings("zorbo comun", "kb.sqlite") == [("562", "imported")]


def test_each_rejected_row_is_reported_with_its_line(kb):
    Path("a.csv").write_text("name,code\nuno,3\n\ndos,\nzorbo,562\ntres,1.280\ncuatro,x,562\n")
    result = kb("import", "a.csv")
    assert [line.split(":")[0] for line in result.err.splitlines()] == [
        *(f"a.csv, line {line}" for line in (2, 4, 6, 7)),
        "Added 1, already there 0, rejected 4.",
    ]


def test_an_import_is_one_transaction(kb, refused):
    Path("a.csv").write_text('name,code\nzorbo,562\n"uno,562\n')
    assert "line 3: a cell's quotation" in refused("kb", "import", "a.csv", "--kb", "kb.sqlite")


def test_a_noisy_list_overrules_nothing_and_tags_no_everyday_word(cli):
    Path("a.csv").write_text("name,code\ngato,9615\ncabeza,9615\nhepática,2\nsus,2\nzorbo,9615\n")
    assert "2 keep an earlier meaning" in cli("kb", "import", "a.csv").err
    mentions = taxalink.load().annotate("Cabeza y función hepática. Vive con sus gato y un zorbo.")
    assert [(m.text, str(m.code)) for m in mentions] == [("gato", "9685"), ("zorbo", "9615")]
    cli("kb", "import", "a.csv", "--prefer")
    assert meanings("gato") == [("9615", "user"), ("9685", "bundled")]


def test_an_export_moves_all_edits_to_another_kb(cli, kb):
    Path("a.csv").write_text('name,code\n"""zorbo"" azul",562\n')
    for edit in ("add mengano 2|H --ordinary", "remove tabaco", "import a.csv"):
        cli("kb", *edit.split())
    cli("kb", "export", "-o", "mine.tsv")
    kb("import", "mine.tsv")
    assert kb("export").out == Path("mine.tsv").read_text()
    assert meanings("tabaco", "kb.sqlite") == []


def test_the_wordnet_names(cli, shared):
    assert cli("kb", "import", shared / "spanish-wordnet-names.tsv").status == 0
    assert KnowledgeBase().info()["imported_names"] > 3000
    assert KnowledgeBase()["gato"] == Code.of(9685)


def test_a_name_for_a_strain_keeps_its_enzyme_through_an_export(cli):
    cli("kb", "add", "Ecl7", "Enterobacter cloacae NDM-1")
    cli("kb", "export", "-o", "mine.tsv")
    cli("kb", "remove", "Ecl7")
    cli("kb", "import", "mine.tsv")
    Path("a.txt").write_text("Crece Ecl7.\n\nOtra cepa de Ecl7 BLEE.")
    cli("annotate", "a.txt", "-o", "out.jsonl")
    for asked, count in (("NDM", 2), ("Ecl7", 2), ("BLEE", 1), ("KPC", 0)):
        assert len(cli("find", "out.jsonl", "--under", asked).rows[1:]) == count
