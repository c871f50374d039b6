"""Word, HTML and RTF give the text that a reader sees, with their tables' cells."""

from pathlib import Path

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from taxalink import TaxalinkError
from taxalink.formats.extraction import plain_text
from taxalink.formats.markup.word import word_text

TITLE = "Hemocultivo: Staphylococcus aureus"
ROWS = [["Antibiótico", "CMI", "Interpretación"], ["Oxacilina", "", "R"], ["Linezolid", "2", "S"]]
TEXT = "\n".join([TITLE, *map("\t".join, ROWS)])


def rtf(body):
    escaped = "".join(c if c.isascii() else f"\\'{c.encode('cp1252').hex()}" for c in body)
    return rf"{{\rtf1\ansi{{\fonttbl{{\f0 Arial;}}{{\f1 Wingdings;}}}}{escaped}}}"


def word(*runs):
    """Return the text of a document whose one paragraph holds this XML."""
    document = docx.Document()
    document.element.body.insert(0, parse_xml(f"<w:p {nsdecls('w')}>{''.join(runs)}</w:p>"))
    document.save("note.docx")
    return word_text(Path("note.docx").read_bytes()).strip()


def run(text, style=""):
    return f'<w:r><w:rPr>{style}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


@pytest.fixture
def folder():
    """One table, saved in each format."""
    (folder := Path("notes")).mkdir()
    (folder / "a.txt").write_text(TEXT, "utf-8")
    rows = "".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>\n" for row in ROWS)
    (folder / "b.html").write_text(f"<p>{TITLE}</p><table>{rows}</table>", "utf-8")
    shape = r"\trowd\cellx1000\cellx2000\cellx3000\intbl "
    rows = "".join(shape + "".join(rf"{cell}\cell " for cell in row) + r"\row " for row in ROWS)
    (folder / "c.rtf").write_text(rtf(rf"{TITLE}\par {rows}"), "ascii")
    document = docx.Document()
    document.add_paragraph(TITLE)
    for cells, row in zip(document.add_table(3, 3).rows, ROWS, strict=True):
        for cell, text in zip(cells.cells, row, strict=True):
            cell.text = text
    document.save(folder / "d.docx")
    return folder


def test_a_table_gives_the_same_result_in_every_format(rules, folder):
    notes = rules.annotate_notes(folder)
    assert [note.text.strip() for note in notes] == [TEXT] * 4
    for (mention,) in (note.mentions for note in notes):
        assert mention.susceptibilities == {"oxacillin": "R", "linezolid": "S"}
        assert (mention.resistance, mention.specimen) == (("methicillin",), "blood")


def test_a_merged_cell_keeps_the_columns_in_line():
    source = (
        "<table><tr><td rowspan=2>a</td><td colspan=2>b</td><td>c</td></tr>"
        "<tr><td>d</td><td>e</td><td>f</td></tr></table>"
    )
    assert plain_text(source).strip() == "a\tb\t\tc\n\td\te\tf"


@pytest.mark.parametrize(
    "source",
    [
        "<p>VIH <del>positivo </del>negativo</p>",
        "VIH <s>positivo </s>negativo",
        '<p>VIH <span style="text-decoration: line-through">positivo </span>negativo</p>',
        "<p>VIH <span hidden>positivo </span>negativo</p>",
        rtf(r"VIH {\deleted positivo }negativo"),
        rtf(r"VIH \strike positivo \strike0 negativo"),
    ],
)
def test_deleted_text_is_left_out(source):
    assert plain_text(source).strip() == "VIH negativo"


@pytest.mark.parametrize(
    "removed",
    [
        "<w:del><w:r><w:delText>positivo </w:delText></w:r></w:del>",
        run("positivo ", "<w:strike/>"),
        run("positivo ", "<w:vanish/>"),
    ],
)
def test_word_leaves_out_deleted_text(removed):
    assert word(run("VIH "), removed, run("negativo")) == "VIH negativo"


def test_a_box_is_drawn_as_it_looks():
    def symbol(code):
        return f'<w:r><w:sym w:font="Wingdings" w:char="{code}"/></w:r>'

    texts = [
        plain_text('<p><input type="checkbox"> VIH <input type="checkbox" checked> VHC</p>'),
        plain_text(rtf(r"{\f1 o} VIH {\f1 x} VHC")),
        word(symbol("F06F"), run(" VIH "), symbol("F0FE"), run(" VHC")),
    ]
    assert [text.split() for text in texts] == [["☐", "VIH", "☒", "VHC"]] * 3


def test_rtf_joins_the_halves_of_an_emoji():
    assert plain_text(rtf(r"gato \u-10179?\u-9160?")).strip() == "gato 🐸"


@pytest.mark.parametrize("body", [r"\u99999999999?", r"\trowd\cellx gato\cell\row"])
def test_damaged_rtf_is_named(body):
    with pytest.raises(TaxalinkError, match="its RTF is damaged"):
        plain_text(rtf(body))


def test_one_wide_cell_does_not_pad_the_others():
    source = f"<table><tr><td>{'x' * 50_000}</td><td>a</td></tr>{'<tr><td>b<td>c' * 500}</table>"
    assert len(plain_text(source)) < len(source)
