"""An answer that is right on the core's tree is right on a later one."""

from pathlib import Path

import pytest

from taxalink import Code, KnowledgeBase
from taxalink.clinical.cohorts.clades import Clade
from taxalink.kb.build import build

NOTES = {
    "cmv": "Infección por CMV.",
    "dengue": "PCR positiva para virus del dengue.",
    "mycoplasma": "Crece M. pneumoniae.",
    "glabrata": "En la UCI, con catéter, infección nosocomial: se aísla C. glabrata.",
    "albicans": "En la UCI, con catéter, infección nosocomial: se aísla Candida albicans.",
    "krusei": "Crece C. krusei.",
    "vrs": "Bronquiolitis por VRS.",
    "ochro": "Crece Ochrobactrum anthropi.",
    "lassa": "Virus de Lassa y reovirus.",
}


@pytest.fixture
def later(dump):
    """NCBI has emptied Flavivirus into a new genus, and given Zika virus a new id."""
    taxa = [
        (11050, 1, "family", "Flaviviridae"),
        (11051, 11050, "genus", "Flavivirus"),
        (800001, 11050, "genus", "Neoflavivirus"),
        (800002, 800001, "species", "Neoflavivirus denguei"),
        (12637, 800002, "no rank", "Dengue virus"),
        (800003, 800001, "species", "Neoflavivirus novum"),
        (800004, 800001, "species", "Neoflavivirus zikae"),
    ]
    rows = {
        "nodes": [(taxid, parent, rank, "", 0, 0) for taxid, parent, rank, _ in taxa],
        "names": [(taxid, name, "", "scientific name") for taxid, _, _, name in taxa]
        + [(800004, "Zika virus", "", "synonym")],
    }
    for name, added in rows.items():
        with (dump / f"{name}.dmp").open("a") as file:
            file.writelines("\t|\t".join(map(str, row)) + "\t|\n" for row in added)
    build(dump, "later.sqlite")
    return KnowledgeBase("later.sqlite")


@pytest.mark.parametrize(
    ("taxon", "taxid", "inside"),
    [
        ("flavivirus", 12637, True),
        ("flavivirus", 800003, True),
        ("flavivirus", 64320, True),
        (800004, 64320, True),
        ("Neoflavivirus", 12637, True),
        ("flavivirus", 562, False),
        (12637, 800003, False),
    ],
)
def test_a_group_keeps_its_members(later, taxon, taxid, inside):
    assert Clade(later, taxon).holds(Code.of(taxid)) is inside


def test_is_under_remembers_a_group_and_lineages_stay_those_of_the_dump(later):
    assert later.is_under(12637, "flavivirus")
    assert "Flavivirus" not in [taxon.name for taxon in later.lineage(12637)]


def test_cohorts_on_the_tree_of_2024_are_those_of_the_core(cli, shared):
    build(shared / "taxdump-2024-slice.tar.xz", "2024.sqlite")
    Path("notes").mkdir()
    for name, text in NOTES.items():
        Path("notes", f"{name}.txt").write_text(text)

    def answers(*kb):
        cli("annotate", "notes", "-o", "out.jsonl", *kb)
        taxa = (
            "herpesvirus",
            "flavivirus",
            "Mycoplasma",
            "Candida",
            "Viruses",
            "Reoviridae",
            "Brucella",
        )
        asked = [*(f"--under {taxon} --notes" for taxon in taxa), "--impact Nosocomial --notes"]
        asked += ["--under VRS --rank species", "--under Bacteria --rank genus"]
        return [[r[0] for r in cli("find", "out.jsonl", *a.split(), *kb).rows[1:]] for a in asked]

    assert answers()[:4] == [
        ["cmv"],
        ["dengue"],
        ["mycoplasma"],
        ["albicans", "glabrata", "krusei"],
    ]
    assert answers("--kb", "2024.sqlite") == answers()
    assert not Clade(KnowledgeBase("2024.sqlite"), "Orthopneumovirus bovis").holds(Code.of(12814))
