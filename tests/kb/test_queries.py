import json
from pathlib import Path

import pytest

from taxalink import Code
from taxalink.kb.build import build
from taxalink.kb.graph import draw_tree, joining_tree
from taxalink.kb.search import search, unspecified_species


@pytest.fixture
def kb(cli, dump):
    build(dump, Path("kb.sqlite"))
    return lambda *arguments, **options: cli("kb", *arguments, "--kb", "kb.sqlite", **options)


@pytest.mark.parametrize(
    ("query", "code", "match"),
    [
        ("Escherichia coli", "562", "exact"),
        ("acaro", "6933", "folded"),
        ("GATOS", "9685", "folded"),
        ("Coxiella burnetti", "777", "fuzzy"),
        ("Scherichia coli", "562", "fuzzy"),
        ("SARM", "1280|H", "exact"),
        ("gérmenes", "2|2759|10239", "folded"),
    ],
)
def test_search(core, query, code, match):
    best = search(core, query)[0]
    assert (str(best.name.code), best.match) == (code, match)


@pytest.mark.parametrize("query", ["%", "_", '"', "'", "*", "AND", "", "ga%", "' OR 1=1 --"])
def test_a_query_is_only_text(core, query):
    assert search(core, query) == []


@pytest.mark.parametrize(
    ("query", "codes"), [("Bacteria", ["2", "629395"]), ("Leishmania", ["5658", "38568"])]
)
def test_homonyms_are_all_listed_with_the_higher_first(kb, query, codes):
    assert [row[:2] for row in kb("search", query).rows] == [[query, code] for code in codes]


def test_names_that_differ_by_case_or_accent_are_both_found(kb):
    rows = kb("search", "Bacillus coli", "bacillus cóli").rows
    assert [row[4:] for row in rows] == [["Bacillus coli", "exact"], ["bacillus cóli", "exact"]]


@pytest.mark.parametrize("command", ["show", "lineage"])
def test_merged_deleted_and_unknown_ids_are_told_apart(kb, command):
    merged, deleted, unknown = (kb(command, taxid) for taxid in (662101, 3, 4))
    assert (merged.status, deleted.status, unknown.status) == (0, 1, 1)
    assert merged.rows[0][:3] == ["662101", "562", "Escherichia coli"]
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
    assert core.describe(unspecified_species(core, core[genus])) == node


def test_lineages_join_in_one_tree(core):
    tree = joining_tree(core, [562, 9685])
    assert sorted(tree.successors(131567)) == [2, 2759]
    lines = draw_tree(tree).splitlines()
    assert len(lines) == len(tree)
    assert lines[1].strip() == "cellular organisms (no rank, 131567)"


def test_a_query_cannot_break_its_row(cli):
    assert cli("kb", "search", "gato\t\x1b").rows[0][:2] == ["gato ", "9685"]


def test_a_lexicon_name_follows_its_id_into_a_merge(cli, dump):
    (dump / "merged.dmp").write_text("9685\t|\t900001\t|\n")
    build(dump, Path("kb.sqlite"))
    rows = cli("kb", "show", "900001", "--kb", "kb.sqlite").rows
    assert [row[4] for row in rows] == ["Anemia", "gato", "gata"]
    assert cli("annotate", "-", "--kb", "kb.sqlite", stdin=b"gato").rows[1][-1] == "9685"
