from pathlib import Path

HOSTILE = "</script><script>alert(1)</script><!--😀 Tiene un gato. PCR de hepatitis B y C negativa"


def test_a_notes_text_and_name_stay_text(cli, browse):
    Path("<script>alert(2)<.txt").write_text(HOSTILE)
    assert cli("annotate", ".", "-o", "notes.html").status == 0
    page = browse("notes.html")
    assert page.inner_text("article h2") == "<script>alert(2)<Pet"
    assert page.inner_text("article p") == HOSTILE
    assert page.locator("article mark.negated").all_inner_texts() == ["hepatitis B", " y C"]
    page.click("article mark:text-is('gato')")
    name, facts, lineage = page.inner_text("#detail").splitlines()
    assert name == "gato: Felis catus (9685)"
    assert facts.startswith("confidence 0.9")
    assert facts.endswith("affirmed, Pet")
    assert lineage.endswith("Felidae > Felis > Felis catus")


def test_the_tree_filters_a_thousand_notes(cli, browse):
    texts = ["Crece E. coli.", "PCR negativa para E. coli.", "Tiene un perro.", "Nada."]
    for number in range(1000):
        Path(f"{number}.txt").write_text(texts[number % 4])
    cli("annotate", ".", "-o", "notes.html")
    page = browse("notes.html")
    assert (page.inner_text("#count"), page.locator("article").count()) == (
        "1000 of 1000 notes",
        25,
    )
    page.click("#tree button:text-is('Escherichia coli (250)')")
    assert page.inner_text("#count") == "250 of 1000 notes, with Escherichia coli"
    page.check("#negated")
    page.click("#more")
    assert page.inner_text("#count").startswith("500 of")
    assert page.locator("article mark.chosen").count() == 50
    page.select_option("#axis", "Pet")
    assert page.inner_text("#count") == "250 of 1000 notes"
