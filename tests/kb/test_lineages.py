import json
from pathlib import Path

import openpyxl
import pytest

from taxalink import KnowledgeBase, TaxalinkError
from taxalink.kb.build import build

TABLE = ("kb", "lineage", "--column", "germen", "--ranks", "genus", "--table")


def test_ranks_are_fixed_columns_in_the_order_asked(kb):
    result = kb("lineage", "562", "Escherichia", "99", "--ranks", "Species, family,genus")
    assert [row[-3:] for row in result.rows] == [
        ["Escherichia coli", "", "Escherichia"],
        ["", "", "Escherichia"],
        ["", "", ""],
    ]
    assert result.status == 1
    assert kb("lineage", "662101", "--ranks", "genus,species", "--taxids").rows[0][-2:] == [
        "561",
        "562",
    ]
    assert "Use one of" in kb("lineage", "562", "--ranks", "genre").err


def test_the_top_rank_has_both_its_names_on_either_tree(core, shared):
    build(shared / "taxdump-2025-slice", "2025.sqlite")
    for tree in (core, KnowledgeBase("2025.sqlite")):
        for rank in ("superkingdom", "domain"):
            found = tree.ranked_lineages([562, 9606, 10239], rank)
            assert [each[rank].name for each in found] == ["Bacteria", "Eukaryota", "Viruses"]
            assert [taxon.taxid for taxon in tree.descendants(2, rank=rank)] == [2]


def test_descendants_stream_each_taxon_after_its_parent(kb):
    assert [row[1:] for row in kb("descendants", "2").rows] == [
        ["2", "Bacteria", "domain", "1"],
        ["561", "Escherichia", "genus", "2"],
        ["562", "Escherichia coli", "species", "561"],
    ]
    species = json.loads(kb("descendants", "1", "--rank", "species", "--json").out)
    assert sorted(record["code"] for record in species) == ["562", "900005"]
    assert kb("descendants", "562", "--rank", "genus").rows == [["562", "", "", "", ""]]
    tree = KnowledgeBase("kb.sqlite")
    assert len(list(tree.descendants(1))) == 14
    assert [taxon.taxid for taxon in tree.descendants(562, "Escherichia", 561)] == [561, 562]


def test_many_lineages_keep_their_places(core):
    found = core.lineages([562, "zzzz", "gato", 10**17])
    assert [lineage and lineage[-1].taxid for lineage in found] == [562, [], 9685, []]
    assert core.ranked_lineage("SARM", ["genus", "strain"]) == {
        "genus": core.taxon(1279),
        "strain": None,
    }
    with pytest.raises(TaxalinkError, match="many"):
        core.lineages("gato")


@pytest.mark.parametrize(
    ("cell", "code", "match"),
    [
        (562.0, "562", "id"),
        ("662101", "562", "merged"),
        (" ESCHERICHIA  COLI", "562", "exact"),
        ("SARM", "1280|H", "exact"),
        ("S. aureus", "1280", "pattern"),
        ("K. pneumoniae BLEE", "573|H", "partial"),
        ("Klebsiela pneumonie", "573", "corrected"),
        ("E. coli y Proteus mirabilis", "562|584", "several"),
        ("Sospecha de Listeria", "1637", "uncertain"),
        ("No se aísla Listeria", None, "negated"),
        ("Negativo", None, "unknown"),
        ("99999999", None, "unknown"),
        (float("nan"), None, "empty"),
    ],
)
def test_a_cell_resolves_as_in_a_note_and_says_how(core, cell, code, match):
    (row,) = core.identify_all([cell], "genus")
    assert (row["code"], row["match"]) == (code, match)


def test_a_homonym_is_marked(kb):
    assert KnowledgeBase("kb.sqlite").identify("Anemia").match == "ambiguous"


def test_a_text_table_keeps_every_cell_as_it_was(cli):
    lines = [
        "Aislados",
        "nhc;germen;genus;nota",
        '007;"E. coli";;"a;\r\nb"',
        "",
        "008;zzzz;x;-1",
        "009;;;",
    ]
    Path("lab.csv").write_bytes("\r\n".join(lines).encode("cp1252"))
    result = cli(*TABLE, "lab.csv")
    assert result.out == (
        "Aislados\r\nnhc;germen;genus;nota;code;taxon;match;ncbi_genus\r\n"
        '007;"E. coli";;"a;\r\nb";562;Escherichia coli;exact;Escherichia\r\n'
        "\r\n008;zzzz;x;-1;;;unknown;\r\n009;;;;;;empty;\n"
    )
    assert (result.status, "unknown 1" in result.err, "zzzz" in result.err) == (0, True, False)
    assert cli(*TABLE, "-", stdin=Path("lab.csv").read_bytes()).out == result.out
    cli(*TABLE, "lab.csv", "-o", "out.xlsx")
    cells = list(openpyxl.load_workbook("out.xlsx").active.values)[1]
    assert (cells[0], cells[-1]) == ("007", "Escherichia")


def test_a_workbook_keeps_its_types_formulas_and_sheets(cli):
    book = openpyxl.Workbook()
    for row in (["n", "Germen", "doble"], [7, "gato", "=A2*2"], [8, 562]):
        book.active.append(row)
    book.create_sheet("otra").append(["sin tocar"])
    book.save("lab.xlsx")
    assert cli(*TABLE, "lab.xlsx", "-o", "out.xlsx").status == 0
    first, other = openpyxl.load_workbook("out.xlsx")
    assert list(first.values) == [
        ("n", "Germen", "doble", "code", "taxon", "match", "genus"),
        (7, "gato", "=A2*2", "9685", "Felis catus", "exact", "Felis"),
        (8, 562, None, "562", "Escherichia coli", "id", "Escherichia"),
    ]
    assert other["A1"].value == "sin tocar"


def test_a_table_that_cannot_be_answered_is_refused_whole(refused):
    Path("lab.csv").write_text("n,germen\n1,gato\n2,perro\n3,E. coli, BLEE\n")
    assert "line 4" in refused(*TABLE, "lab.csv")
    assert "one of the inputs" in refused(*TABLE, "lab.csv", "-o", "lab.csv")
    assert "no column" in refused("kb", "lineage", "--table", "lab.csv", "--column", "x")
    assert "--column" in refused("kb", "lineage", "--table", "lab.csv")


@pytest.mark.parametrize(
    ("cell", "code", "match", "species"),
    [
        ("SHIGELLA SPECIES", "620", "pattern", None),
        ("Aspergillus sp.", "5052", "exact", None),
        ("BACILLUS SPP, NOT ANTHRACIS", "1386", "partial", None),
        ("Proteus mirabilis (cepa 2)", "584", "partial", "Proteus mirabilis"),
        ("Levadura: Candida albicans", "5476", "partial", "Candida albicans"),
        ("Candida albicans y otras levaduras", "4751|5476|H", "several", None),
        ("BETA STREP GRP A", "1314", "pattern", "Streptococcus pyogenes"),
        ("Normal skin flora", None, "unspecific", None),
        ("Germen no identificado", None, "unspecific", None),
        ("599", "599", "id", "Salmonella sp."),
    ],
)
def test_a_cell_gets_the_taxon_that_the_laboratory_means(core, cell, code, match, species):
    (row,) = core.identify_all([cell], ["species"])
    assert (row["code"], row["match"], row["species"]) == (code, match, species)
