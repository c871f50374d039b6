"""A note as a notebook shows it."""

import pytest
from lxml import html

from taxalink.core import Document, Label, Mention
from taxalink.core.blocks import blocks


def shape(text):
    return [
        (kind, [["".join(piece.text for piece in cell) for cell in row] for row in rows])
        for kind, rows in blocks(text, [])
    ]


def test_tabs_make_cells_and_an_empty_one_keeps_its_place():
    assert shape("Panel:\r\n\tKPC\tNDM\r\nCepa 1\t\tNeg\r\nFin.") == [
        ("prose", [["Panel:\r\n"]]),
        ("cells", [["", "KPC", "NDM"], ["Cepa 1", "", "Neg"]]),
        ("prose", [["Fin."]]),
    ]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("Amikacina     S\nGentamicina   R", "aligned"),
        ("| VIH | VHB |\n|-----|-----|\n| neg | pos |", "aligned"),
        ("Oxacilina\t\tR\nTrimetoprim-sulfa\tS", "aligned"),
        ("Nombre:\tAna\nAcude por fiebre.", "prose"),
        ("\tUn párrafo.\n\tOtro párrafo.", "prose"),
        ("Fiebre.  Tos.\nDisnea.  Dolor.", "prose"),
    ],
)
def test_other_text_is_kept_whole(text, kind):
    assert shape(text) == [(kind, [[text]])]


def test_unread_context_and_drugs_are_told_and_a_cell_stays_text():
    attributes = {"assertion": "unknown", "susceptibilities": {"colistin": "S", "meropenem": "R"}}
    mention = Mention(0, 8, Label.SPECIES, "Serratia", attributes=attributes)
    page = html.fromstring(Document("a", "Serratia\t<img src=x>\n1\t2", (mention,))._repr_html_())
    (mark,) = page.xpath("//mark")
    assert mark.text_content() == "Serratia SPECIES (context not read)"
    assert mark.get("title").endswith("resistant: meropenem\nsusceptible: colistin")
    assert mark.getparent().getnext().text == "<img src=x>"
