import io
from pathlib import Path

import pytest

from taxalink import Code, Document, Label, Mention, TaxalinkError
from taxalink.formats.livingner import read_corpus
from taxalink.formats.notes import read_notes
from taxalink.formats.reading import read_mentions
from taxalink.formats.record import RecordLayout, entries_of
from taxalink.formats.submission import write_tsv

HEADER = "filename\tmark\tlabel\toff0\toff1\tspan\tNCBITax\n"
ROW = "007\tT1\tSPECIES\t3\t8\tácaro\t6933\n"


def entries(data):
    Path("m.tsv").write_bytes(data)
    return read_mentions("m.tsv").named()


def test_a_folder_gives_its_text_files_by_name():
    for name in ("b.txt", "a.1.TXT", "._b.txt", "b.ann"):
        Path(name).write_bytes(b"\xef\xbb\xbfuno\r\n")
    assert read_notes([Path()]) == [Document(name, "\ufeffuno\r\n") for name in ("a.1", "b")]


def test_two_notes_of_one_name_are_refused():
    for folder in (Path("x"), Path("y")):
        folder.mkdir()
        (folder / "a.txt").touch()
    with pytest.raises(TaxalinkError, match="would both be called 'a'"):
        read_notes([Path("x"), Path("y")])


@pytest.mark.parametrize(
    "data",
    [
        (HEADER + ROW).encode("utf-8-sig"),
        (HEADER + ROW).encode("utf-16"),
        (HEADER + ROW).replace("\t", ";").encode(),
        (HEADER + ROW).replace("\t", ",").encode(),
        (HEADER + ROW).replace("\n", "\r\n").encode("cp1252"),
        (HEADER + ROW).replace("\n", "\r").encode(),
        (HEADER + ROW).replace("\n", "\t\t\n").encode(),
        ("Menciones\n\n" + HEADER.upper() + "\t\t\n" + ROW + "\n").encode(),
        (HEADER.replace("NCBITax", "code") + ROW.replace("007", "007.txt")).encode(),
        (HEADER + ROW.replace("ácaro", '"ácaro"')).encode(),
        (HEADER + ROW.replace("\t3\t8", "\t3.0\t8.00E+00").replace("6933", "6933.0")).encode(),
        (HEADER.replace("filename", "File name").replace("NCBITax", "NCBI tax") + ROW).encode(),
    ],
)
def test_a_tsv_as_users_save_it(data):
    (entry,) = entries(data)
    assert (entry.filename, entry.mark) == ("007", "T1")
    assert entry.mention == Mention(3, 8, Label.SPECIES, "ácaro", Code.of(6933))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER + ROW + "007\tT2\tSPECIES\t3\n", "line 3: 4 cells"),
        (HEADER + ROW.replace("\n", "\textra\n"), "line 2: 8 cells"),
        (HEADER + ROW.replace("\t3\t", "\ttres\t"), "line 2: off0 and off1 must be whole"),
        (HEADER + ROW.replace("\t3\t", "\t9\t"), "line 2: off0 must be less"),
        (HEADER + ROW.replace("\t8\t", "\t1.000\t"), "line 2: off0 and off1 must be whole"),
        (HEADER + ROW.replace("\t8\t", "\t1.2E+03\t"), "line 2: off0 and off1 must be whole"),
        (HEADER + ROW.replace("007", ""), "line 2: the filename is empty"),
        (HEADER + ROW.replace("SPECIES", "un ácaro"), "line 2: the label cell is not a label"),
        (HEADER + ROW.replace("ácaro", '"ácaro') + ROW, "line 2: a cell's quotation marks"),
        (HEADER.replace("off1", "end") + ROW, "the header lacks off1"),
        ("", "no header with 'filename'"),
    ],
)
def test_a_malformed_tsv_is_named_but_not_quoted(text, message):
    with pytest.raises(TaxalinkError, match=message) as error:
        entries(text.encode())
    assert "ácaro" not in str(error.value)


@pytest.mark.parametrize("span", ["Escherichia\r\ncoli", "a\tb", '"gato', 'N. "sensu stricto"'])
def test_what_is_written_reads_back_with_one_row_a_line(span):
    note = Document("a", span, (Mention(0, len(span), Label.SPECIES, span, Code.of(2)),))
    file = io.StringIO()
    write_tsv(entries_of([note]), RecordLayout(), file)
    assert [line.count("\t") for line in file.getvalue().splitlines()] == [6, 6]
    Path("m.tsv").write_text(file.getvalue())
    assert read_mentions("m.tsv").attach([note])[1] == list(entries_of([note]))


def test_a_span_matches_its_note_in_either_unicode_form():
    Path("m.tsv").write_text(HEADER + ROW.replace("á", "a\u0301"))
    (entry,) = read_mentions("m.tsv").attach([Document("007", "Un ácaro")])[1]
    assert entry.mention.text == "ácaro"


def test_a_corpus_counts_the_bom_and_carriage_returns(write_corpus):
    mentions = [("\ufeffVarón", "HUMAN", "9606"), ("gato", "SPECIES", "9685")]
    notes = {"a": ("\ufeffVarón\r\ngato", mentions), "b": ("Nada.", [])}
    a, b = read_corpus(write_corpus("c", notes))
    assert [(m.start, m.end, str(m.code)) for m in a.mentions] == [(0, 6, "9606"), (8, 12, "9685")]
    assert b.mentions == ()


def test_gold_that_misses_its_text_is_refused(write_corpus):
    corpus = write_corpus("c", {"a": ("Un\r\ngato.", [("gato", "SPECIES", "9685")])})
    (corpus / "text-files" / "a.txt").write_text("Un\ngato.")
    with pytest.raises(TaxalinkError, match="line 2: the span is not what a holds at 4-8"):
        read_corpus(corpus)


def test_reprs_hold_no_patient_text():
    assert "secreto" not in repr(Document("a", "secreto", (Mention(0, 7, Label.HUMAN, "secreto"),)))
