import json
from pathlib import Path

import pytest

NOTES = {
    "a": ("Varón con un zorbo y un gato.", [("Varón", "HUMAN", 9606), ("zorbo", "SPECIES", 9685)]),
    "<img src=x onerror=alert(1)>": (
        "<script>document.title='x'</script> Un perro.",
        [("perro", "SPECIES", 9615)],
    ),
}
MINE = "from taxalink import word_list\nmine = word_list('SPECIES', ['zorbo'], code=9685)\n"


def test_the_starter_file_runs(cli, refused):
    assert cli("lf", "new", "mine.py").status == 0
    assert "exists already" in refused("lf", "new", "mine.py")
    text = "Un michino, un virus informático y Brucella ST8. MK en esputo."
    rows = cli("lf", "try", text, "--lfs", "mine.py").rows
    assert ["common_name", "15", "20", "virus", "SPECIES", "10239", "vetoed"] in rows
    assert ["genus_name", "35", "43", "Brucella", "SPECIES", "234", "outranked"] in rows
    assert [(row[3], row[5]) for row in rows if row[0] == "=> mention"] == [
        ("michino", "9685"),
        ("Brucella ST8", "234|H"),
        ("MK", "1768"),
    ]


def test_list(cli):
    Path("mine.py").write_text(MINE + "DISABLE = ['person']")
    rows = {row[0]: row[1:4] for row in cli("lf", "list", "--lfs", "mine.py").rows}
    assert rows["person"] == ["HUMAN", "built-in", "no"]
    assert rows["mine"] == ["SPECIES", "mine.py:2", "yes"]


def test_a_report_measures_each_function_and_what_changed(cli, write_corpus):
    corpus = write_corpus("c", NOTES)
    assert "last_run" not in json.loads(cli("lf", "report", corpus, "--json").out)
    Path("mine.py").write_text(MINE + "idle = word_list('HUMAN', ['nadie'])")
    result = cli("lf", "report", corpus, "--lfs", "mine.py", "--json")
    report = json.loads(result.out)
    functions = {row.pop("name"): row for row in report["functions"]}
    expected = {"votes": 2, "vetoes": 0, "coverage": 1, "overlap": 0, "conflict": 0, "weight": 0.97}
    expected |= {"precision": 1 / 2, "recall": 1 / 3, "f1_without": 4 / 5 - 6 / 7}
    expected |= {"against": 0, "rejected": 0, "wrong": 1, "errors": 1, "rank": 1}
    assert {k: functions["common_name"][k] for k in expected} == pytest.approx(expected, abs=0.01)
    assert report["labels"]["f1"] == pytest.approx(6 / 7)
    assert report["last_run"].items() >= {"gained": 1, "lost": 0, "spans": {"mine": 1}}.items()
    assert result.err == "mine.py, line 3: idle found nothing in these notes.\n"
    (cache,) = Path.home().rglob("*.json")
    assert "zorbo" not in cache.read_text()


def test_a_report_needs_no_gold(cli, root):
    header = cli("lf", "report", root / "examples" / "notes").rows[0]
    assert " ".join(header) == "name votes vetoes coverage overlap conflict weight rejected"


def test_the_page_shows_examples_as_text(cli, write_corpus, browse):
    assert cli("lf", "report", write_corpus("c", NOTES), "-o", "report.html").status == 0
    page = browse("report.html")
    assert page.title() == "Labeling functions"
    assert page.locator(".function .bad mark").all_inner_texts() == ["gato"]
    assert page.locator("#missed mark").all_inner_texts() == ["zorbo"]
    page.click("[data-name=common_name] summary:has-text('Right')")
    page.wait_for_selector("[data-name=common_name] .good")
    assert "<script>document.title='x'</script> Un perro" in page.inner_text("body")
    assert page.locator("img").count() == 0
    page.click("#figures a:text-is('person')")
    assert page.inner_text(":target") == "person"


def test_suggestions_go_back_in_by_import(cli):
    Path("notes").mkdir()
    for n, text in enumerate(
        ["Mordedura de quirmo.", "Tiene un perro y quirmo.", "Picadura de garapata."]
    ):
        Path("notes", f"{n}.txt").write_text(f"{text} Presenta hepatomegalia y rinorrea.")
    cli("lf", "suggest", "notes", "-o", "names.tsv")
    rows = [line.split("\t")[:2] for line in Path("names.tsv").read_text("utf-8-sig").splitlines()]
    assert sorted(rows[1:]) == [["garapata", "6935"], ["quirmo", ""]]
    assert "Added 1" in cli("kb", "import", "names.tsv").err
    assert cli("annotate", "notes/2.txt").rows[1][5:] == ["garapata", "6935"]
