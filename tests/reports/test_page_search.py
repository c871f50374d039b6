"""Searching the page of notes, and how it shows tables and isolates, in a real browser."""

import json
from pathlib import Path

import pytest

import taxalink
from taxalink.reports.notes import notes_page

NOTES = [
    ("Cardiología", "Hemocultivos con SARM."),
    ("Cardiología Infantil", "Urocultivo: Klebsiella pneumoniae BLEE."),
    ("Electrocardiología", "Frotis rectal: Enterobacter cloacae productor de carbapenemasa."),
    ("Planta 3", "Herida con Enterococcus faecium resistente a vancomicina y SASM."),
    ("Planta 31", "Urocultivo: Escherichia coli BLEE. Tiene un gato y hepatitis B."),
    ("UCI", "Hemocultivos: Klebsiella oxytoca y Proteus mirabilis. Crece Mycobacterium bovis."),
    ("UCI", "O doente não tem febre e foi internado. Não há Serratia marcescens no sangue."),
    ("UCI", "Serología:\nVIH\tVHB\tToxoplasma\nNegativo\t\tNegativo\nFin."),
    ("UCI", "VIH        VHC\nNegativo   Negativo"),
    ("UCI", "Infección por Nocardia farcinica."),
]
QUERIES = [
    *("ESBL", "BLEE", "VRE", "ERV", "EPC", "CPE", "MRSA", "MSSA", "carbapenemasas"),
    *("enterobacterias", "Enterobacterales", "Gammaproteobacteria", "estafilococos", "cats"),
    *("mamíferos", "hepatitis", "gérmenes", "Mycobacterium tuberculosis", "micobacterias", "562"),
    *("S. aureus", "Klebsiella BLEE", "E. coli BLEE"),
]


@pytest.fixture(scope="module")
def html(rules, tmp_path_factory):
    path = tmp_path_factory.mktemp("search") / "notes.jsonl"
    rows = ({"id": f"n{n}", "ward": ward, "text": text} for n, (ward, text) in enumerate(NOTES))
    path.write_text("\n".join(map(json.dumps, rows)))
    notes = rules.annotate_notes(path, keep=["ward"])
    drugs = {"vancomycin": "S", "oxacillin": "R", "clindamycin": "I", "cefoxitin": "R"}
    notes[0] = notes[0].with_mentions(
        mention.with_attributes(susceptibilities=drugs) for mention in notes[0].mentions
    )
    return notes, notes_page(notes, notes.layout, rules.kb)


@pytest.fixture
def page(html, browse):
    Path("notes.html").write_text(html[1], "utf-8")
    return browse("notes.html")


def names(page):
    return page.eval_on_selector_all("article h2", "all => all.map((h) => h.firstChild.data)")


def choose(page, words):
    page.fill("#taxon-search", words)
    page.locator("[role=treeitem] .name").first.click()


def test_any_name_gives_the_notes_that_find_gives(page, html, core):
    for query in QUERIES:
        found = [
            row["filename"] for row in taxalink.find(html[0], under=query, notes=True, kb=core)
        ]
        page.click("#clear")
        choose(page, query)
        assert names(page) == found != [], query
        assert page.locator("[role=treeitem] .count").first.inner_text() == str(len(found))


def test_a_strains_filter_goes_with_its_taxon_and_a_ticked_one_stays(page):
    choose(page, "MRSA")
    page.fill("#taxon-search", "Klebsiella")
    assert page.locator("[role=treeitem] .count").first.inner_text() == "2"
    choose(page, "Klebsiella")
    assert (names(page), page.is_checked("[value=methicillin]")) == (["n1", "n5"], False)
    page.check("[value=esbl]")
    choose(page, "VRE")
    assert names(page) == ["n3"]
    choose(page, "Klebsiella")
    assert names(page) == ["n1"]
    page.click("#clear")
    choose(page, "SARM")
    choose(page, "Staphylococcus aureus")
    assert names(page) == ["n0", "n3"]


def test_a_search_takes_a_whole_value_or_else_the_start_of_a_word(page):
    for typed, found in {
        "cardio": ["n0", "n1"],
        "infantil": ["n1"],
        "planta 3": ["n3"],
        "ward: 3": ["n3", "n4"],
        "logía": [],
        "CARDIOLOGIA": ["n0"],
    }.items():
        page.fill("#note-search", typed)
        assert names(page) == found
    assert "not 1 note with a longer value" in page.inner_text("#searched")
    with page.expect_download() as download:
        page.click("#export")
    _, row = Path(download.value.path()).read_text("utf-8").splitlines()
    assert "oxacillin=R" in row


def test_a_search_says_that_the_filters_hide_its_note(page):
    page.check("[value=urine]")
    page.fill("#note-search", "n0")
    assert names(page) == []
    assert page.inner_text("#searched span") == "The filters hide 1 note that your search matches."
    page.click("#show-hidden")
    assert (names(page), page.is_disabled("#export")) == (["n0"], True)
    page.fill("#note-search", "n99")
    assert page.inner_text("#searched").strip() == "No note has that name or value."


def test_a_mention_whose_context_was_not_read_is_left_out_and_counted(page):
    choose(page, "Serratia")
    assert names(page) == []
    assert page.inner_text("#left-out span") == "Mentions left out: 1 (1 unknown)."
    page.click("#include")
    assert page.get_attribute("article mark.listed", "data-tags") == "context not read"


def test_mentions_whose_specimen_is_not_given_are_counted(page):
    choose(page, "Nocardia")
    assert page.is_hidden("#unsaid")
    page.check("[value=blood]")
    assert page.inner_text("#unsaid").endswith("does not give their specimen: 1.")
    choose(page, "Escherichia")
    assert (names(page), page.is_hidden("#unsaid")) == ([], True)


def test_an_isolates_drugs_are_grouped_by_result(page):
    page.click("article mark:text('SARM')")
    assert page.inner_text("#detail dt:text-is('susceptibilities') + dd").splitlines() == [
        "resistant: oxacillin, cefoxitin",
        "intermediate: clindamycin",
        "susceptible: vancomycin",
    ]


def test_a_tables_cells_stand_under_their_headings_on_a_phone(page):
    page.set_viewport_size({"width": 390, "height": 700})
    page.fill("#note-search", "n7")
    cells = page.locator("article td")
    assert cells.all_inner_texts() == ["VIH", "VHB", "Toxoplasma", "Negativo", "", "Negativo"]
    assert cells.nth(2).bounding_box()["x"] == cells.nth(5).bounding_box()["x"]
    page.fill("#note-search", "n8")
    assert page.inner_text("article pre") == NOTES[8][1]
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
