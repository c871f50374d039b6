"""The page of notes, in a real browser. It must answer as `find` does."""

import json
import re
import shutil
from pathlib import Path

import pytest

import taxalink

HOSTILE = "</script><script>alert(1)</script><!--😀 Tiene un gato. PCR de hepatitis B y C negativa"
TEXTS = [
    "Antigenuria positiva para neumococo y negativa para Legionella.",
    "Varón con tuberculosis pulmonar. En el esputo crece Mycobacterium bovis.",
    "Antecedentes de tuberculosis en la infancia. Su madre tiene hepatitis B.",
    "Sospecha de tuberculosis. Vacunado de la gripe.",
    "Hemocultivos: Candida albicans. Urocultivo: Candida glabrata.",
    "Crece C. krusei en orina.",
    "Se aísla Pichia kudriavzevii, y Pichia sp. Candidiasis oral.",
    "Hemocultivos con SARM. Frotis rectal: Klebsiella pneumoniae productora de KPC.",
    'Urocultivo: E. coli BLEE, "abundante";\n=1+1. Toxina de Clostridium difficile positiva.',
    "Tiene un perro y un gato. No comió pollo. Serología de VIH-1 y de hepatitis B y C negativa.",
    "Mordedura de perro. Crece Mycobacterium abscessus y otro germen. Recibe linezolid.",
    "Nada.",
]
WARDS = ["Neumología", "=UCI; +1", None]
FUNCTIONS = """
from taxalink import attribute, word_list
drugs = word_list("DRUG", ["linezolid"])

@attribute(kind=bool)
def first(doc, span):
    return span.start == 0
"""
FILTERS = [
    {},
    {"assertion": ["negated", "uncertain"]},
    {"status": ["other_person", "prevention"]},
    {"resistance": ["methicillin", "esbl"], "specimen": ["blood"]},
    {"impact": ["Food", "Pet"]},
    {"impact": ["Food", "Pet"], "assertion": ["negated"]},
    {"labels": "DISEASE"},
]
CONTRASTS = """(selector) => [...document.querySelectorAll(selector)].map((node) => {
  const light = (colour) => colour.match(/[\\d.]+/g).slice(0, 3)
    .map((c) => (c / 255 <= 0.04045 ? c / 255 / 12.92 : ((c / 255 + 0.055) / 1.055) ** 2.4))
    .reduce((sum, c, at) => sum + c * [0.2126, 0.7152, 0.0722][at], 0.05);
  let behind = node;
  while (getComputedStyle(behind).backgroundColor === "rgba(0, 0, 0, 0)") {
    behind = behind.parentElement;
  }
  const [ink, paper] = [getComputedStyle(node).color, getComputedStyle(behind).backgroundColor];
  return light(ink) / light(paper);
})"""


@pytest.fixture
def annotate(cli):
    def run(texts, *outputs):
        rows = (
            {"id": f"n{n}", "text": text, "patient": f"Muñoz {n}", "ward": WARDS[n % 3]}
            for n, text in enumerate(texts)
        )
        Path("notes.jsonl").write_text("\n".join(map(json.dumps, rows)))
        Path("mine.py").write_text(FUNCTIONS)
        options = ("--keep", "patient", "--keep", "ward", "--lfs", "mine.py")
        for output in ("notes.html", *outputs):
            assert cli("annotate", "notes.jsonl", *options, "-o", output).status == 0

    return run


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    return tmp_path_factory.mktemp("page")


@pytest.fixture
def page(annotate, browse, written):
    """The page of `TEXTS`, with out.jsonl beside it. They are annotated once."""
    if not any(written.iterdir()):
        annotate(TEXTS, "out.jsonl")
        shutil.copytree(".", written, dirs_exist_ok=True)
    shutil.copytree(written, ".", dirs_exist_ok=True)
    return browse("notes.html")


def ask(page, filters):
    page.click("#clear")
    for name, values in filters.items():
        if name == "labels":
            page.select_option("#label", values)
            continue
        for box in page.locator(f"input[name={name}]").all():
            box.set_checked(box.get_attribute("value") in values)


def choose(page, words, taxid):
    page.fill("#taxon-search", words)
    page.click(f"[data-taxon='{taxid}'] .name")


def unfold(page):
    """Open every branch, and give each row's path of taxids, name and count."""
    return page.evaluate("""() => {
      for (let it; (it = document.querySelector("[aria-expanded=false] .toggle")); ) it.click();
      return [...document.querySelectorAll("[role=treeitem]")].map((row) => [
        row.dataset.path.split(",").map(Number),
        row.querySelector(".name").firstChild.data,
        Number(row.querySelector(".count").textContent),
      ]);
    }""")


def names(page):
    return page.eval_on_selector_all("article h2", "all => all.map((h) => h.firstChild.data)")


def details(page):
    terms, values = (page.locator(f"#detail {tag}").all_inner_texts() for tag in ("dt", "dd"))
    return dict(zip(terms, values, strict=True))


def exported(page):
    with page.expect_download() as download:
        page.click("#export")
    return Path(download.value.path()).read_bytes()


def test_every_node_counts_the_notes_that_find_gives(page, core):
    trees = []
    for filters in FILTERS:
        ask(page, filters)
        trees.append({path[-1]: count for path, _, count in unfold(page) if count})
    nodes = set().union(*trees)
    assert {1773, 5475, 1763, 9606, 9031} <= nodes
    for filters, counts in zip(FILTERS, trees, strict=True):
        found = {
            n: taxalink.find("out.jsonl", under=n, notes=True, kb=core, **filters) for n in nodes
        }
        assert counts == {node: len(rows) for node, rows in found.items() if rows} != {}


def test_candida_is_one_and_no_node_is_narrower(page, core):
    rows = unfold(page)
    ((candida, count),) = [(path, count) for path, name, count in rows if name == "Candida"]
    assert count == len(taxalink.find("out.jsonl", under="Candida", notes=True, kb=core)) == 3
    assert {5476, 5478, 4909} <= {path[-1] for path, *_ in rows if path[:-1] == candida}
    assert [4919, 4909] in [path[-2:] for path, *_ in rows]  # one note does call it Pichia
    assert not any("narrower" in name for _, name, _ in rows)


def test_a_species_stands_under_the_genus_that_the_note_writes(annotate, browse):
    annotate(["Crece C. krusei."])
    rows = unfold(browse("notes.html"))
    assert [name for _, name, _ in rows[-2:]] == ["Candida", "Pichia kudriavzevii"]


def test_the_export_is_what_find_writes(page, cli):
    for filters in (*FILTERS, {"labels": "DRUG"}, {"under": 1773}, {"under": 2759}):
        ask(page, {name: values for name, values in filters.items() if name != "under"})
        if taxid := filters.get("under"):
            choose(page, "tub" if taxid == 1773 else "euk", taxid)
        given = {n: ",".join(v) if isinstance(v, list) else v for n, v in filters.items()}
        options = (f"--{name}={value}" for name, value in given.items())
        assert cli("find", "out.jsonl", *options, "-o", "found.csv").status == 0
        assert exported(page) == Path("found.csv").read_bytes()


def test_what_the_defaults_leave_out_is_counted_and_can_be_shown(page, cli):
    choose(page, "tuberculosis", 1773)
    assert names(page) == ["n1", "n2"]
    assert page.inner_text("#left-out span") == "Mentions left out: 1 (1 uncertain)."
    assert page.inner_text("#left-out span") in cli("find", "out.jsonl", "--under", 1773).err
    page.click("#include")
    assert names(page) == ["n1", "n2", "n3"]
    assert page.is_hidden("#left-out")


def test_a_taxon_is_found_by_its_name_or_the_notes_words(page):
    for typed, taxid in (("NEUMOCÓCO", 1313), ("streptococcus pneu", 1313), ("legionella", 445)):
        page.fill("#taxon-search", typed)
        assert page.is_visible(f"[data-taxon='{taxid}']")
    page.fill("#taxon-search", "zorbo")
    assert page.inner_text("#tree-title") == "No taxon matches."


def test_a_note_is_found_by_its_name_or_a_kept_column(page):
    for typed, found in (("N11", ["n11"]), ("munoz 4", ["n4"]), ("uci", ["n1", "n4", "n7", "n10"])):
        page.fill("#note-search", typed)
        assert names(page) == found
    rows = exported(page).decode().splitlines()[1:]
    assert {row.split(",")[0] for row in rows} == set(found)


def test_an_impact_keeps_the_taxon_and_lifts_the_defaults(page):
    choose(page, "perro", 9615)
    page.check("[value=Food]")
    assert page.inner_text("#count") == "0 of 12 notes, 0 mentions, under Canis lupus familiaris"
    assert not page.is_checked("[value=affirmed]")
    page.check("[value=AnimalInjury]")
    assert names(page) == ["n10"]
    page.uncheck("[value=Food]")
    page.uncheck("[value=AnimalInjury]")
    assert page.is_checked("[value=affirmed]")


def test_back_forward_and_reload_keep_controls_and_list_in_step(page):
    def seen():
        controls = "all => all.map((it) => (it.type === 'checkbox' ? it.checked : it.value))"
        chosen = page.locator("[aria-selected=true]").all_inner_texts()
        values = page.eval_on_selector_all("input, select", controls)
        return values, chosen, page.inner_text("#count"), names(page)

    address, states = page.url, [seen()]
    for step in (
        lambda: page.type("#taxon-search", "tuber"),
        lambda: page.click("[data-taxon='1773'] .name"),
        lambda: page.check("[value=uncertain]"),
        lambda: page.select_option("#label", "DISEASE"),
        lambda: page.type("#note-search", "Muñoz 3"),
    ):
        step()
        states.append(seen())
    page.press("#skip", "Enter")
    page.reload()
    assert (seen(), page.url) == (states[-1], address)
    for state in states[-2::-1]:
        page.go_back()
        assert seen() == state
    for state in states[1:]:
        page.go_forward()
        assert seen() == state


def test_a_reload_survives_a_page_that_was_written_again(page, annotate):
    choose(page, "perro", 9615)
    page.select_option("#label", "DRUG")
    annotate(TEXTS[:1])
    page.reload()
    assert page.inner_text("#count") == "1 of 1 note, 1 mention"


def test_the_keyboard_reaches_mentions_and_walks_the_tree(page):
    def press(*keys):
        for key in keys:
            page.keyboard.press(key)
        return page.inner_text(":focus").split("\n")[0]

    assert press("Tab", "Enter") == "neumococo"
    assert details(page)["taxon"] == "Streptococcus pneumoniae (1313)"
    assert press("ArrowRight") == "Legionella"
    assert re.fullmatch("negated, by “negativa.*”", details(page)["assertion"])
    press("Escape")
    assert page.is_hidden("#panel")
    page.focus("#taxon-search")
    assert press("Tab") == "Bacteria"
    phylum = press("ArrowRight", "ArrowDown", "Enter")
    assert page.inner_text("#count").endswith(f"under {phylum}")
    assert press("ArrowLeft") == "Bacteria"
    press("Tab")
    assert page.get_attribute(":focus", "id") == "note-search"


def test_assertion_and_status_do_not_depend_on_colour(page):
    def look(note, text):
        return page.locator(f"article:has(h2:text-is('{note}')) mark:text('{text}')").evaluate(
            "m => [getComputedStyle(m).textDecorationLine, getComputedStyle(m, ':after').content]"
        )

    assert look("n0", "neumococo") == ["none", "none"]
    assert look("n0", "Legionella") == ["line-through", "none"]
    assert look("n3", "tuberculosis") == ["underline", '"?"']
    assert look("n2", "tuberculosis") == ["none", '"past"']
    assert look("n2", "hepatitis") == ["none", '"other person"']


def test_a_phone_shows_it_whole_and_a_tap_gives_the_details(page):
    page.set_viewport_size({"width": 390, "height": 700})
    page.reload()
    page.click("#filters summary")
    unfold(page)
    mark = page.locator("article mark:text('Klebsiella')").first
    mark.scroll_into_view_if_needed()
    x, y = mark.evaluate("it => [it.getClientRects()[0].x + 5, it.getClientRects()[0].y + 5]")
    screen = page.context.new_cdp_session(page)
    for kind, points in (("touchStart", [{"x": x, "y": y}]), ("touchEnd", [])):
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    page.wait_for_selector("#detail dl")
    shown = details(page)
    assert shown["resistance"].startswith("carbapenemase")
    assert (shown["enzymes"], shown["first"]) == ("KPC", "False")
    assert shown["specimen"].startswith("screening")
    assert mark.bounding_box()["y"] < page.locator("#panel").bounding_box()["y"]
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.locator("article p").first.bounding_box()["width"] > 340


def test_both_pages_have_contrast_in_light_and_dark(page, cli, browse, write_corpus):
    page.click("article mark")
    corpus = write_corpus("c", {"a": ("Un perro y un gato.", [("perro", "SPECIES", "9615")])})
    assert cli("lf", "report", corpus, "-o", "report.html").status == 0
    text = "h1, a, td, p, mark, .quiet, dt, dd, button, input[type=search], [role=treeitem]"
    for each in (page, browse("report.html")):
        each.emulate_media(color_scheme="light")
        assert max(each.evaluate(CONTRASTS, text)) < 1 / 4.5
        each.emulate_media(color_scheme="dark")
        assert min(each.evaluate(CONTRASTS, text)) > 4.5


def test_a_notes_text_and_name_stay_text(cli, browse):
    Path("in").mkdir()
    Path("in", "=<script>alert(2)<.txt").write_text(HOSTILE, "utf-8")
    for output in ("notes.html", "out.jsonl"):
        assert cli("annotate", "in", "-o", output).status == 0
    page = browse("notes.html")
    assert page.inner_text("article h2") == "=<script>alert(2)<Pet"
    assert page.inner_text("article p") == HOSTILE
    assert page.locator("article mark.negated").all_inner_texts() == ["hepatitis B", " y C"]
    page.click("article mark:text-is('gato')")
    shown = details(page)
    assert (shown["taxon"], shown["impact"]) == ("Felis catus (9685)", "Pet")
    assert shown["confidence"].startswith("0.9")
    assert shown["lineage"].endswith("Felidae > Felis > Felis catus")
    cli("find", "out.jsonl", "-o", "found.csv")
    assert exported(page) == Path("found.csv").read_bytes()
    for box in ("#taxon-search", "#note-search"):
        page.fill(box, "<img src=x onerror=alert(3)>(")
    assert page.locator("img").count() == 0


def test_weak_labels_say_that_they_have_no_assertions(cli, browse):
    assert cli("label", "-", "-o", "notes.html", stdin=b"No SARM.").status == 0
    assert "negated mentions and vaccines count" in browse("notes.html").inner_text("#unread")


def test_five_thousand_notes_are_drawn_a_few_at_a_time(annotate, browse):
    annotate(["Crece E. coli.", "PCR negativa para E. coli.", "Tiene un perro.", "Nada."] * 1250)
    page = browse("notes.html")
    assert (page.inner_text("#count"), len(names(page))) == (
        "2500 of 5000 notes, 2500 mentions",
        25,
    )
    choose(page, "coli", 562)
    assert page.inner_text("#count") == "1250 of 5000 notes, 1250 mentions, under Escherichia coli"
    page.check("[value=negated]")
    page.click("#more")
    assert page.locator("article mark.listed").count() == 50
    assert len(exported(page).splitlines()) == 2501
    page.fill("#note-search", "n4997")
    assert names(page) == ["n4997"]


def test_a_resistant_strains_name_chooses_its_resistance(page):
    choose(page, "sarm", 1280)
    assert page.is_checked("input[value=methicillin]")
    assert page.inner_text("#count").startswith("1 of")
    choose(page, "KPC", 2)
    assert page.locator("[role=treeitem]").count() == 1
    assert page.inner_text("#count").startswith("1 of")
    assert page.inner_text("#in-force").endswith("carbapenemase, KPC")
