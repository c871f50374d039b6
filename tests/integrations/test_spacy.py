import shutil
import subprocess
import sys
from pathlib import Path

import spacy
from spacy.tokens import Doc

from taxalink.core import Assertion, Label, Mention, Susceptibility
from taxalink.formats.docbin import mark

TEXT = "Varón con anti-VIH y VIH-VHC; niega hepatitis B y C en la serología de Juan Pérez."


def spans(doc):
    return [(s.start_char, s.end_char, s.label_, s.kb_id_) for s in doc.spans["taxalink"]]


def expected(pipeline, text):
    return [(m.start, m.end, m.label, str(m.code)) for m in pipeline.annotate(text)]


def test_spans_are_exact_and_other_components_keep_theirs(rules):
    nlp = spacy.blank("es")
    ruler = nlp.add_pipe("span_ruler", config={"annotate_ents": True})
    ruler.add_patterns([{"label": "PER", "pattern": "Juan Pérez", "id": "j"}])
    nlp.add_pipe("taxalink")
    doc = nlp(TEXT)
    assert (doc.text, spans(doc)) == (TEXT, expected(rules, TEXT))
    assert len(doc) > len(nlp.make_doc(TEXT))
    assert [(s.text, s.id_) for s in (*doc.spans["ruler"], *doc.ents)] == [("Juan Pérez", "j")] * 2
    assert doc.spans["taxalink"].attrs["mentions"][-1]["assertion"] == "negated"
    assert spans(Doc(nlp.vocab).from_bytes(doc.to_bytes())) == spans(doc)


def test_unknown_and_susceptibilities_survive_serialisation(rules):
    doc = spacy.blank("pt")("Há Serratia")
    values = {"assertion": Assertion.UNKNOWN, "susceptibilities": {"colistin": Susceptibility("R")}}
    mark(doc, [Mention(3, 11, Label.SPECIES, "Serratia", attributes=values)], rules.layout, "k")
    (details,) = Doc(doc.vocab).from_bytes(doc.to_bytes()).spans["k"].attrs["mentions"]
    assert (details["assertion"], details["susceptibilities"]) == ("unknown", {"colistin": "R"})


def test_a_parse_and_sentences_survive_a_split():
    nlp = spacy.blank("es")
    words, heads = ["Tiene", "anti-VIH", "VIH-VHC", "también"], [0, 0, 2, 2]
    doc = Doc(nlp.vocab, words, heads=heads, deps=["ROOT", "obj", "ROOT", "advmod"])
    doc = nlp.add_pipe("taxalink")(doc)
    assert [sentence.text for sentence in doc.sents] == ["Tiene anti-VIH", "VIH-VHC también"]
    assert [span.text for span in doc.spans["taxalink"]] == ["VIH", "VIH", "VHC"]


def test_pipe_in_two_processes(rules):
    nlp = spacy.blank("es")
    nlp.add_pipe("taxalink")
    nlp(TEXT)
    texts = [TEXT, "", "Un gato"] * 2
    docs = nlp.pipe(texts, n_process=2, batch_size=2)
    assert list(map(spans, docs)) == [expected(rules, text) for text in texts]


def test_a_saved_pipeline_takes_its_model_and_kb_along(cli, kb, write_corpus):
    kb("add", "zorbo", "562")
    corpus = write_corpus("c", {"a": ("Un colibacilo.", [("colibacilo", "SPECIES", "561")])})
    cli("train", "--gold", corpus, "-o", "model", "--only", "linker", "--kb", "kb.sqlite")
    nlp = spacy.blank("es")
    nlp.add_pipe("taxalink", config={"model": "model", "kb": "kb.sqlite"})
    nlp.to_disk("saved")
    shutil.rmtree("model")
    Path("kb.sqlite").unlink()
    spacy.load("saved").to_disk("saved")
    program = (
        "import spacy; doc = spacy.load('saved')('Un zorbo y un colibacilo');"
        "print(*(span.kb_id_ for span in doc.spans['taxalink']))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "562 561\n"
