"""`lf report`: its verdicts, its order, and its page in a real browser."""

import json
import re
from pathlib import Path

import pytest
from lxml import html

from taxalink import veto, word_list
from taxalink.formats.livingner import read_corpus
from taxalink.labeling.aggregation import Estimate
from taxalink.labeling.function_set import load_functions
from taxalink.labeling.label_models import hmm, union
from taxalink.labeling.weak import label_notes
from taxalink.reports import function_examples
from taxalink.reports.function_table import table
from taxalink.reports.functions import FunctionReport

NOTES = {
    "a": (
        "Un gato y un perro. Crece Candida albicans. Su madre tose. PCR, TAC, pcr y PCR.",
        [
            ("gato", "SPECIES", 9685),
            ("perro", "SPECIES", 9615),
            ("Candida albicans", "SPECIES", 5476),
            ("madre", "HUMAN", 9606),
        ],
    ),
    "b": (
        "Un pez espada. Cola de caballo. Una vaca lechera. Un zorbo. Toma linezolid.",
        [("pez espada", "SPECIES", 8245), ("vaca", "SPECIES", 9913), ("zorbo", "SPECIES", 9685)],
    ),
}
FUNCTIONS = """
from taxalink import against, veto, word_list
DISABLE = "all"
pets = word_list("SPECIES", {"gato": 9685, "perro": 9685})
animals = word_list("SPECIES", ["pez espada", "caballo", "vaca"])
idle = word_list("HUMAN", ["nadie"])
sloppy = word_list("SPECIES", ["candida", "madre", "pcr", "tac"])
tails = veto(word_list("SPECIES", ["cola de caballo"]))
swords = veto(word_list("SPECIES", ["espada"]))
drugs = word_list("DRUG", ["linezolid"])
"""
BY_HARM = ["sloppy", "swords", "pets", "animals", "tails", "drugs", "idle"]


@pytest.fixture
def report(core, write_corpus):
    """The report on some notes. By default every vote that is not vetoed counts."""

    def make(notes=NOTES, functions=FUNCTIONS, model=union, gold=True, kb=core):
        if isinstance(functions, str):
            Path("mine.py").write_text(functions, "utf-8")
            functions = "mine.py"
        documents = read_corpus(write_corpus("c", notes))
        loaded = load_functions(kb.language, functions, "all")
        labels = label_notes(documents, kb, loaded, model)
        return FunctionReport.of(labels, loaded, documents if gold else None, None, kb)

    return make


@pytest.fixture
def show(report, browse):
    """The report's page, with every list open."""

    def open_page(*arguments, **options):
        made = report(*arguments, **options)
        Path("report.html").write_text(made.page(made.figures()), "utf-8")
        page = browse("report.html")
        page.evaluate("document.querySelectorAll('details').forEach((d) => { d.open = true; })")
        page.locator(".listing script").first.wait_for(state="detached")
        return page

    return open_page


def weighted(**weights):
    """A label model that gives each vote its function's weight."""

    def model(notes):
        each = [[weights.get(v.function.name, 0.9) for v in note.votes] for note in notes]
        return Estimate(each, weights)

    return model


def figures_of(made):
    return {row["name"]: row for row in made.figures()["functions"]}


def groups(page, within):
    headings = page.locator(f"{within} .group h3").all_inner_texts()
    return [" ".join(text.replace("\N{MULTIPLICATION SIGN}", "x").split()) for text in headings]


def sides(page, within, form):
    """The vote, the gold and the final mentions of a surface form's first example."""
    group = page.locator(f"{within} .group:has(.form:text-is('{form}'))")
    return [
        [text.strip() for text in group.locator(f"dd.{side}").all_inner_texts()]
        for side in ("vote", "gold", "final")
    ]


def names(page):
    return page.locator("#figures td:first-child").all_inner_texts()


def test_the_figures_count_each_kind_of_fault(report, core):
    rows = figures_of(report())
    keys = ("precision", "wrong", "errors", "wrong_code", "rejected")
    assert {name: [row[key] for key in keys] for name, row in rows.items()} == {
        "pets": [1, 0, 0, 1, 0],
        "animals": [2 / 3, 1, 0, 0, 2],
        "idle": [None, 0, 0, 0, 0],
        "sloppy": [0, 6, 6, 0, 0],
        "tails": [1, 0, 0, 0, 0],
        "swords": [0, 1, 1, 0, 0],
        "drugs": [None, None, None, None, 0],
    }


def test_the_terminal_has_the_most_harmful_first_and_json_keeps_the_order(cli, write_corpus):
    Path("mine.py").write_text(FUNCTIONS)
    command = ("lf", "report", write_corpus("c", NOTES), "--lfs", "mine.py")
    printed = [row[0] for row in cli(*command).rows[1:8]]
    rows = json.loads(cli(*command, "--json").out)["functions"]
    assert [row["name"] for row in rows] == re.findall(r"(?m)^([a-z]+) =", FUNCTIONS)
    assert [row["name"] for row in sorted(rows, key=lambda row: row["rank"])] == printed
    assert (set(printed[:2]), printed[-1]) == ({"sloppy", "swords"}, "idle")


def test_without_gold_the_least_supported_is_first(report, core):
    made = report(gold=False, model=weighted(pets=0.95, animals=0.9, sloppy=0.6, drugs=0.8))
    order = [row[0] for row in table(made.figures())[1:]]
    assert order == ["animals", "sloppy", "drugs", "pets", "tails", "swords", "idle"]


def test_a_merged_id_is_no_wrong_code(report, core):
    _, merged, *_ = core.aliases(core["Escherichia coli"])
    notes = {"a": ("Crece colibacilo.", [("colibacilo", "SPECIES", merged)])}
    functions = [
        word_list("SPECIES", ["colibacilo"], code=code, name=name)
        for name, code in {"current": 562, "narrower": "562|H", "uncoded": None}.items()
    ]
    rows = figures_of(report(notes, functions))
    assert [row["wrong_code"] for row in rows.values()] == [0, 1, 0]


def test_a_veto_is_judged_by_its_own_label_and_is_an_error_only_if_it_stops_a_vote(report, core):
    functions = FUNCTIONS + (
        "mothers = veto(word_list('SPECIES', ['madre']))\n"
        "zorbos = veto(word_list('SPECIES', ['zorbo']))"
    )
    rows = figures_of(report(functions=functions))
    assert [(rows[n]["wrong"], rows[n]["errors"]) for n in ("mothers", "zorbos")] == [
        (0, 0),
        (1, 0),
    ]


def test_the_page_tells_the_verdicts_apart_in_words(show):
    page = show()
    assert groups(page, "[data-name=sloppy]") == [
        "PCR x3 no gold mention",
        "Candida x1 wrong boundary",
        "madre x1 wrong label",
        "TAC x1 no gold mention",
    ]
    assert groups(page, "[data-name=pets]") == ["perro x1 wrong code", "gato x1 right"]
    assert groups(page, "[data-name=swords]") == ["espada x1 veto: touches gold"]
    assert groups(page, "[data-name=tails]") == ["Cola de caballo x1 veto: right"]
    assert groups(page, "[data-name=drugs]") == ["linezolid x1 kept"]
    assert page.locator("[data-name=animals] summary").all_inner_texts() == [
        "Wrong, but did no harm: 1",
        "Right: 2",
    ]
    assert "It found nothing." in page.inner_text("[data-name=idle]")


def test_the_page_begins_with_what_to_change(show):
    page = show()
    assert page.locator("#next a").all_inner_texts() == ["sloppy", "swords", "pets", "Missed"]
    first = page.inner_text("#next li")
    assert "Drop it: only 0% of its spans are right. To do so, delete it from mine.py." in first
    assert "PCR\xa0\N{MULTIPLICATION SIGN}3" in first
    assert names(page) == page.locator(".function h2").all_inner_texts() == BY_HARM


def advice(made):
    """The items of "What to change next", as text."""
    items = html.fromstring(made.page(made.figures())).xpath("//*[@id='next']//li")
    return [" ".join(item.text_content().split()) for item in items]


def test_a_function_that_is_seldom_right_is_dropped_even_if_it_adds_a_little(report):
    text = "Un gato, un perro y una vaca lechera. Un zorbo. " + "Un plimo verde. " * 6
    gold = [(name, "SPECIES", 9685) for name in ("gato", "perro", "vaca lechera", "zorbo")]
    functions = [
        word_list("SPECIES", ["gato", "perro", "vaca"], name="fair"),
        word_list("SPECIES", ["zorbo", "plimo"], name="poor"),
        veto(word_list("SPECIES", ["plimo"]), name="patch"),
    ]
    poor, fair, _ = advice(report({"a": (text, gold)}, functions))
    assert poor.startswith("poor: Drop it: only 14% of its spans are right.")
    assert "put its right surface forms in a word list" in poor
    assert fair.startswith("fair: It makes 1 error (wrong boundary: 1). Move the ends")


@pytest.mark.parametrize(
    ("disabled", "by_kb"),
    [([], {"SPECIES", "HUMAN"}), ("all", set()), (["common_name"], {"HUMAN"})],
)
def test_following_the_advice_on_misses_finds_them(cli, write_corpus, disabled, by_kb):
    gold = [("zorbo", "SPECIES", 9685), ("plimo", "HUMAN", 9606), ("glubina", "DRUG", "J01")]
    corpus = write_corpus("c", {"a": ("Un zorbo y un plimo. Toma glubina.", gold)})
    source = f"from taxalink import word_list\nDISABLE = {disabled!r}\n"
    source += "idle = word_list('DRUG', ['nada'])\n"
    Path("mine.py").write_text(source)
    command = ("lf", "report", corpus, "--lfs", "mine.py", "--json", "-o", "report.html")
    assert json.loads(cli(*command).out)["labels"]["f1"] == 0
    told = html.parse("report.html").xpath("string(//*[@id='next'])")
    assert set(re.findall(r"labelled (\w+), add their names with kb add", told)) == by_kb
    for name, label, code in gold:
        if label in by_kb:
            assert cli("kb", "add", name, code).status == 0
        else:
            call = re.search(rf'word_list\("{label}".*?\)', told)[0]
            source += f"{name} = {call.replace('...', repr(name))}\n"
    Path("mine.py").write_text(source)
    assert json.loads(cli(*command).out)["labels"]["f1"] == 1


def test_an_example_has_the_vote_the_gold_and_the_final_mention(show):
    page = show()
    assert sides(page, "[data-name=pets]", "perro") == [
        ["perro SPECIES 9685 Felis catus · kept"],
        ["perro SPECIES 9615 Canis lupus familiaris"],
        ["perro SPECIES 9685 Felis catus"],
    ]
    vote, gold, final = sides(page, "[data-name=swords]", "espada")
    assert (vote, final) == (["espada SPECIES · veto"], ["none"])
    assert gold[0].startswith("pez espada SPECIES 8245")
    assert "perro x1 wrong code" in groups(page, "#codes")


def test_a_miss_says_what_became_of_the_votes_there(show):
    functions = FUNCTIONS + (
        "longer = word_list('SPECIES', ['vaca lechera'])\nweak = word_list('SPECIES', ['perro'])"
    )
    page = show(functions=functions, model=weighted(pets=0.2, weak=0.1))
    page.click("#missed button:text-is('Show all surface forms')")
    assert groups(page, "#missed") == [
        "Candida albicans x1 voted with another boundary",
        "gato x1 too unlikely",
        "madre x1 voted with another label",
        "perro x1 too unlikely",
        "pez espada x1 vetoed by swords",
        "vaca x1 outranked",
        "zorbo x1 no vote",
    ]
    assert sides(page, "#missed", "pez espada")[0] == [
        "pez espada SPECIES · animals: vetoed by swords",
        "espada SPECIES · swords: veto",
    ]


def test_a_vote_against_is_judged_as_a_veto_is_and_has_its_own_name(show):
    functions = FUNCTIONS + "doubts = against(word_list('SPECIES', ['gato', 'tac']))"
    page = show(functions=functions, model=weighted(pets=0.2))
    assert groups(page, "[data-name=doubts]") == [
        "gato x1 against: touches gold",
        "TAC x1 against: right",
    ]
    assert "gato x1 outvoted by doubts" in groups(page, "#missed")
    cells = page.locator("#figures tr:has(a:text-is('doubts')) td").all_inner_texts()
    row = dict(zip(page.locator("#figures th").all_inner_texts(), cells, strict=True))
    keys = ("votes", "vetoes", "against", "precision", "errors")
    assert [row[key] for key in keys] == ["0", "0", "2", "50%", "1"]


def test_a_shorter_mention_does_not_outrank_an_unlikely_vote(report, core):
    functions = FUNCTIONS + "longer = word_list('SPECIES', ['vaca lechera'])"
    rows = figures_of(report(functions=functions, model=weighted(longer=0.2)))
    assert rows["longer"]["rejected"] == 1


def test_a_part_that_is_extended_to_the_gold_mention_does_no_harm(show):
    page = show(functions=[word_list("SPECIES", ["candida"], name="part")], model=hmm)
    assert page.inner_text(".function summary") == "Wrong, but did no harm: 1"
    vote, gold, final = sides(page, ".function", "Candida")
    assert vote == ["Candida SPECIES · extended"]
    assert all(side[0].startswith("Candida albicans SPECIES") for side in (gold, final))


def test_the_page_needs_no_gold(show):
    page = show(gold=False, model=weighted(sloppy=0.3))
    assert page.locator("dd.gold, #missed, .good, .bad").count() == 0
    assert "6 of its 6 votes did not stand. Its weight is 0.30." in page.inner_text("#next li")
    assert groups(page, "[data-name=animals]") == [
        "caballo x1 vetoed by tails",
        "pez espada x1 vetoed by swords",
        "vaca x1 kept",
    ]


def test_an_own_label_is_judged_in_its_own_layer(show):
    text = "SARM resistente a meticilina. Toma linezolid oral y agua."
    gold = [
        ("SARM resistente a meticilina", "SPECIES", "1280|H"),
        ("linezolid oral", "DRUG", "J01"),
    ]
    drugs = word_list("DRUG", ["meticilina", "linezolid"], name="drugs")
    page = show({"a": (text, gold)}, [drugs])
    assert groups(page, ".function") == [
        "linezolid x1 wrong boundary",
        "meticilina x1 no gold mention",
    ]
    assert sides(page, ".function", "linezolid")[1:] == [
        ["linezolid oral DRUG"],
        ["linezolid DRUG"],
    ]


def test_a_boundary_that_differs_by_an_unseen_character_shows_it(show):
    notes = {"a": ("\ufeffMujer de 90 años.", [("\ufeffMujer", "HUMAN", 9606)])}
    page = show(notes, [word_list("HUMAN", ["mujer"], name="women")])
    assert sides(page, ".function", "Mujer")[1:] == [["[U+FEFF]Mujer HUMAN"], ["Mujer HUMAN"]]


WORDS = [f"zo{a}{b}x" for a in "bcdfgh" for b in "aeiou"]
MANY = {"a": (" y ".join([*WORDS, *[WORDS[-1]] * 29]) + ". Un gato.", [("gato", "SPECIES", 9685)])}


def test_a_list_says_how_much_it_shows_and_the_rest_can_be_reached(show):
    page = show(MANY, [word_list("SPECIES", WORDS, name="many")])
    pager, first = page.locator(".function .listing > .pager"), page.locator(".group").first
    assert page.inner_text(".function summary") == "Wrong, and did harm: 59"
    assert groups(page, ".function")[0] == f"{WORDS[-1]} x30 no gold mention"
    for button, count in (("Show 20 more surface forms", 25), ("Show all surface forms", 30)):
        pager.get_by_text(button).press("Enter")
        assert pager.locator(".shown").inner_text() == f"Showing {count} of 30 surface forms."
        assert len(groups(page, ".function")) == count
    assert pager.locator("button:visible").count() == 0
    assert page.inner_text(":focus") == "Showing 30 of 30 surface forms."
    assert first.locator(".shown").inner_text() == "Showing 1 of 30 examples."
    first.get_by_text("Show all examples").click()
    assert len(set(first.locator("cite").all_inner_texts())) == 30


def test_a_list_past_the_bound_says_so_and_keeps_its_counts(show, monkeypatch):
    monkeypatch.setattr(function_examples, "MOST_EXAMPLES", 8)
    page = show(MANY, [word_list("SPECIES", WORDS, name="many")])
    page.click(".function button:text-is('Show all surface forms')")
    told = page.locator(".function .shown").all_inner_texts()
    assert [line.split(":")[0] for line in told] == [
        "Showing 1 of 30 examples. The page holds 1",
        "Showing 8 of 30 surface forms. The page holds 8",
    ]


def test_columns_sort_by_mouse_and_keyboard(show):
    page = show()
    page.click("#figures th:has-text('votes')")
    assert names(page)[:3] == ["sloppy", "animals", "pets"]
    precision = page.locator("#figures th:has-text('precision')")
    precision.locator("button").press("Enter")
    assert names(page) == ["pets", "tails", "animals", "sloppy", "swords", "drugs", "idle"]
    page.keyboard.press("Space")
    assert names(page) == ["sloppy", "swords", "animals", "pets", "tails", "drugs", "idle"]
    assert page.locator("[aria-sort]").count() == 1
    assert precision.get_attribute("aria-sort") == "ascending"
    page.click("#figures th:has-text('name')")
    assert names(page) == sorted(BY_HARM)
    page.click("#by-harm")
    assert names(page) == BY_HARM


def test_the_page_fits_a_phone(show):
    long = "zorbo" * 60
    notes = NOTES | {"n" * 120: (f"Un {long}.", [])}
    page = show(notes, FUNCTIONS + f"{'long' * 20} = word_list('SPECIES', ['{long}'])")
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.locator(".example p").first.bounding_box()["width"] > 340
    harm = page.locator("#figures th:has-text('F1 without')").bounding_box()
    assert harm["x"] + harm["width"] <= 390
    page.locator("#figures th").last.scroll_into_view_if_needed()
    assert page.locator("#figures td").first.bounding_box()["x"] >= 0


def test_notes_and_functions_stay_text(show):
    markup = "</script><img src=x onerror=alert(1)><!--"
    notes = {"<img src=x onerror=alert(2)>": (f"{markup} y {markup}", [(markup, "SPECIES", 2)])}
    functions = (
        "from taxalink import labeling_function\n"
        "@labeling_function('SPECIES', name='\"><img src=x onerror=alert(3)>')\n"
        "def whole(doc, kb):\n"
        "    '''<img src=x onerror=alert(4)>'''\n"
        "    yield doc.span(0, len(doc.document.text))"
    )
    page = show(notes, functions)
    assert page.locator("img").count() == 0
    assert page.inner_text("#missed mark") == markup
    assert page.inner_text("#next q") == page.inner_text(".function mark") == f"{markup} y {markup}"
    assert page.inner_text("cite").startswith("<img src=x onerror=alert(2)>")


def test_the_page_judges_what_changed_since_the_last_run(cli, write_corpus, browse):
    command = ("lf", "report", write_corpus("c", NOTES), "--lfs", "mine.py", "-o", "report.html")
    for words in (["gato", "tac"], ["perro"]):
        Path("mine.py").write_text(
            f"from taxalink import word_list\nDISABLE = 'all'\n"
            f"mine = word_list('SPECIES', {words}, code=9615, trusted=True)"
        )
        assert cli(*command).status == 0
    page = browse("report.html")
    assert groups(page, "#gained") == ["perro x1 right"]
    assert groups(page, "#lost") == ["gato x1 was: wrong code", "TAC x1 was: no gold mention"]
