import json
import sys
from pathlib import Path

import numpy
import pytest

from taxalink import Code
from taxalink.kb.build import build


@pytest.mark.parametrize(
    ("query", "code", "match"),
    [
        ("Escherichia coli", "562", "exact"),
        ("acaro", "6933", "folded"),
        ("GATOS", "9685", "folded"),
        ("Coxiella burnetti", "777", "fuzzy"),
        ("Scherichia coli", "562", "fuzzy"),
        ("SARM", "1280|H", "exact"),
        ("Escherichiacoli", "562", "fuzzy"),
        ("Escheri chia coli", "562", "fuzzy"),
        ("K. pneumoniae", "573", "pattern"),
        ("M. pneumoniae", "2104", "pattern"),
        ("Aspergillus spp.", "5065", "pattern"),
        ("virus de la rabia", "11292", "pattern"),
        ("giardias", "5740", "folded"),
        ("gérmenes", "2|2759|10239", "folded"),
    ],
)
def test_search(core, query, code, match):
    best = core.search(query)[0]
    assert (str(best.name.code), best.match) == (code, match)


@pytest.mark.parametrize("query", ["%", "_", '"', "'", "*", "AND", "", "ga%", "' OR 1=1 --"])
def test_a_query_is_only_text(core, query):
    assert core.search(query) == []


@pytest.mark.parametrize(
    ("query", "codes"), [("Bacteria", ["2", "629395"]), ("Leishmania", ["5658", "38568"])]
)
def test_homonyms_are_all_listed_with_the_higher_first(kb, query, codes):
    assert [row[:2] for row in kb("search", query).rows] == [[query, code] for code in codes]


def test_names_that_differ_by_case_or_accent_are_both_found(kb):
    rows = kb("search", "Bacillus coli", "bacillus cóli").rows
    assert [row[4:6] for row in rows] == [["Bacillus coli", "exact"], ["bacillus cóli", "exact"]]


@pytest.mark.parametrize("command", ["search", "show", "lineage", "children", "lca"])
def test_merged_deleted_and_unknown_ids_are_told_apart(kb, command):
    merged, deleted, unknown = (kb(command, taxid) for taxid in (662101, 3, 4))
    assert (merged.status, deleted.status, unknown.status) == (0, 1, 1)
    assert merged.rows[0][:2] == ["662101", "562|H" if command == "children" else "562"]
    assert "merged into 562" in merged.err
    assert "deleted" in deleted.err
    assert "does not exist in the dump of 2025-03-01" in unknown.err


def test_every_query_of_a_batch_keeps_its_row(kb):
    result = kb("lineage", stdin=b"\xef\xbb\xbf562\r\nxyzzy\r\n\r\nLeishmania\r\n1")
    assert [(row[0], row[1], row[5]) for row in result.rows] == [
        ("562", "562", "1;2;561;562"),
        ("xyzzy", "", ""),
        ("Leishmania", "5658", "1;2759;5658"),
        ("1", "1", "1"),
    ]
    assert result.status == 1


def test_show_lists_the_names_of_a_narrower_code(cli):
    records = json.loads(cli("kb", "show", "1280|H", "--json").out)
    assert records[0] == {
        "query": "1280|H",
        "code": "1280|H",
        "taxon": "Staphylococcus aureus (narrower)",
        "rank": None,
        "name": "SARM",
        "kind": "bacteria",
        "language": "es",
        "source": "bundled",
        "ordinary": False,
        "relation": "name",
    }


@pytest.mark.parametrize(
    ("code", "under"), [("562", True), ("2|H", True), ("2|4751", False), ("_NOCODE_", False)]
)
def test_is_under(core, code, under):
    assert core.is_under(Code.parse(code), core["Bacteria"]) is under


@pytest.mark.parametrize(
    ("genus", "node"),
    [
        ("Brucella", "Brucella sp."),
        ("Candida", "Candida sp. (in: Saccharomycetales)"),
        ("Vespula", "unclassified Vespula"),
        ("Felis", "Felis"),
    ],
)
def test_spp(core, genus, node):
    assert core.describe(core.index.unspecified_species(core[genus])) == node


def test_a_query_cannot_break_its_row(cli):
    assert cli("kb", "search", "gato\t\x1b").rows[0][:2] == ["gato ", "9685"]


def test_a_lexicon_name_follows_its_id_into_a_merge(cli, dump):
    (dump / "merged.dmp").write_text("9685\t|\t900001\t|\n")
    build(dump, Path("kb.sqlite"))
    rows = cli("kb", "show", "900001", "--kb", "kb.sqlite").rows
    assert [row[4] for row in rows[:3]] == ["Anemia", "gato", "gata"]
    assert cli("annotate", "-", "--kb", "kb.sqlite", stdin=b"gato").rows[1][-1] == "9685"


def test_search_within_a_taxon_or_a_rank(kb):
    assert [row[1] for row in kb("search", "Bacteria", "--under", "Insecta").rows] == ["629395"]
    assert [row[1] for row in kb("search", "Leishmania", "--rank", "Subgenus").rows] == ["38568"]
    assert [row[1] for row in kb("search", "Leismania", "--rank", "subgenus").rows] == ["38568"]
    assert "no hit within" in kb("search", "Mayo", "--under", "2").err
    assert "hyperclass" in kb("search", "Mayo", "--rank", "género").err


def test_show_lists_what_hangs_under_a_taxon(cli):
    rows = [(row[7], row[1], row[4]) for row in cli("kb", "show", "1280").rows]
    assert rows[0] == ("name", "1280", "Staphylococcus aureus")
    assert {("parent", "1279", ""), ("narrower", "1280|H", "SARM")} <= set(rows)
    members = [row[1] for row in cli("kb", "show", "germen").rows if row[7] == "member"]
    assert members == ["2", "2759", "10239"]


def test_concepts_are_rows(core):
    parent = "SELECT parent FROM concepts WHERE code = '1280|H'"
    members = "SELECT taxid FROM members JOIN concepts ON concept = id WHERE code = '2|4751'"
    assert core.database.run(parent) == [(1280,)]
    assert sorted(core.database.run(members)) == [(2,), (4751,)]


def test_the_lineage_of_a_narrower_or_composite_code(kb):
    assert [row[5] for row in kb("lineage", "561|H", "2|5658").rows] == [
        "1;2;561;561|H",
        "1;2",
        "1;2759;5658",
    ]
    (record,) = json.loads(kb("lineage", "2|H", "--json").out)
    assert record["lineage"] == ["root", "Bacteria", "Bacteria (narrower)"]


def test_a_leaf_and_the_root_have_an_answer(kb):
    assert kb("children", "900005")[:2] == (0, "900005\t\t\t\n")
    assert [row[1] for row in kb("children", "1").rows] == ["2", "2759"]
    assert [kb("lca", taxid).rows[0][1] for taxid in (900005, 1)] == ["900005", "1"]


@pytest.mark.parametrize(
    ("queries", "lowest"),
    [("Mayo\nAnemia", "50557"), ("562|H\n662101", "562"), ("562|H", "562|H"), ("2|5658", "1")],
)
def test_lca(kb, queries, lowest):
    assert kb("lca", stdin=queries.encode()).rows[0][1] == lowest


def test_lca_can_answer_each_line(kb):
    lines = b"562 561\nMayo; Anemia\nEscherichia coli,5658\n562\n562 77\n,\n"
    result = kb("lca", "--each", stdin=lines)
    assert [row[1] for row in result.rows] == ["561", "50557", "1", "562", "", ""]
    assert (result.rows[0][0], result.status) == ("562 561", 1)


def test_is_under_as_a_command(kb):
    rows = kb("is-under", "562|H", "Mayo", "2|5658", "--ancestor", "2").rows
    assert [row[-1] for row in rows] == ["yes", "no", "no"]


def test_nothing_is_under_a_narrower_concept_but_itself(core):
    assert core.is_under(core["SARM"], core["1280|H"])
    assert not core.is_under(core[1280], core["1280|H"])


def test_a_long_line_costs_only_its_own_answer(cli):
    result = cli("kb", "search", stdin=b"gato\n" + b"x" * 1200 + b"\nperro")
    assert ([row[1] for row in result.rows], result.status) == (["9685", "", "9615"], 1)


def test_a_misspelt_or_removed_name_is_explained(cli):
    assert "Is it 'Coxiella burnetii'?" in cli("kb", "lineage", "Coxiella burnetti").err
    cli("kb", "remove", "tabaco")
    assert "was removed" in cli("kb", "show", "tabaco").err


def test_info(kb):
    facts = json.loads(kb("info", "--json").out)
    expected = {"scope": "full", "dump_date": "2025-03-01", "taxa": 14, "ncbi_names": 16}
    assert facts.items() >= (expected | {"merged_ids": 1, "deleted_ids": 1}).items()


def test_a_terminal_gets_tables_and_trees(kb, monkeypatch):
    monkeypatch.setattr(type(sys.stdout), "isatty", lambda self: True, raising=False)
    assert "Escherichia coli (species, 562)" in kb("lineage", "562", "Mayo").out
    assert kb("show", "561").out.startswith("561  Escherichia  genus")


def test_a_read_only_kb_answers_with_no_home(kb, monkeypatch):
    Path("kb.sqlite").chmod(0o444)
    monkeypatch.delenv("HOME")
    monkeypatch.delenv("XDG_DATA_HOME")
    assert kb("search", "Mayo").rows[0][1] == "900002"


def test_of_homonyms_the_larger_comes_first(cli, dump):
    rows = {
        "nodes": "{}\t|\t{}\t|\tgenus\t|\t\t|\t0\t|\n",
        "names": "{}\t|\tPhyllomorpha\t|\t\t|\t{}\t|\n",
    }
    for (name, row), value in zip(rows.items(), (1, "scientific name"), strict=True):
        with (dump / f"{name}.dmp").open("a") as file:
            file.write(row.format(7, value))
    build(dump, Path("kb.sqlite"))
    found = cli("kb", "search", "Phyllomorpha", "--kb", "kb.sqlite").rows
    assert [row[1] for row in found] == ["900004", "7"]


def test_a_scientific_name_is_ncbis_taxon_and_a_mention_keeps_the_convention(cli, rules):
    assert rules.kb["Mycobacterium tuberculosis"] == Code.of(1773)
    assert cli("kb", "lineage", "mycobacterium tuberculosis").rows[0][1] == "1773"
    assert rules.kb["bacilo de Koch"] == Code.of(77643)
    assert rules.annotate("Mycobacterium tuberculosis")[0].code == Code.of(77643)


@pytest.mark.parametrize("taxon", [562, numpy.int64(562), 562.0, "562", "Escherichia coli"])
def test_a_taxon_is_any_integer_or_name(core, taxon):
    assert core.is_under(taxon, numpy.int32(2))
    assert (taxon in core, "zorbo" in core, 10**9 in core) == (True, False, False)
    assert core.lineage(taxon)[-1] == core.taxon(taxon) == core.find(taxon)
    assert (core.rank(taxon), core.describe(taxon)) == ("species", "Escherichia coli")
    assert core.parent(taxon) == core.lca(taxon, 561) == Code.of(561)
    assert core.names_of(taxon)[0].code == core[taxon] == Code.of(562)
