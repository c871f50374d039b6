"""Teaching the context model one's own wording."""

import random
from pathlib import Path

import pytest

import taxalink
from taxalink import Document, Label, Mention
from taxalink.kb import CORE

DRUGS = ["amikacina", "linezolid", "colistina", "fosfomicina", "cefepima", "daptomicina"]
LISTED = taxalink.word_list("DRUG", DRUGS, name="listed")
GIVEN = {"kb": CORE, "language": "es"}


def notes(count):
    """In this hospital's shorthand, "zx" after a drug says that it was not given."""
    rng = random.Random(0)
    for n in range(count):
        drug, mark = rng.choice(DRUGS), rng.choice(["zx", "ok"])
        text = f"Día {n}. Pauta de {drug} {mark} en el turno."
        mention = Mention(start := text.index(drug), start + len(drug), Label("DRUG"), drug)
        negated = "negated" if mark == "zx" else None
        yield Document(str(n), text, (mention.with_attributes(assertion=negated),))


def assertions(model, *lfs):
    pipeline = taxalink.load(model, lfs=[LISTED, *lfs], **GIVEN)
    texts = (f"Pauta de linezolid {mark} en el turno." for mark in ("zx", "ok"))
    return [pipeline.annotate(text)[0].assertion for text in texts]


def test_gold_that_marks_only_the_exceptions_teaches_it():
    assert assertions(None) == ["affirmed", "affirmed"]
    taxalink.train(gold=list(notes(150)), output="model", only="context", lfs=[LISTED], **GIVEN)
    assert assertions("model") == ["negated", "affirmed"]


def test_a_cue_teaches_it_from_unlabelled_notes():
    shorthand = taxalink.cue("negated", after="zx")
    texts = [note.text for note in notes(150)]
    taxalink.train(texts, output="model", only="context", lfs=[LISTED, shorthand], **GIVEN)
    assert assertions("model") == ["negated", "affirmed"]


def test_too_few_labels_leave_the_bundled_model(caplog):
    taxalink.train(gold=list(notes(10)), output="model", only="context", lfs=[LISTED], **GIVEN)
    assert "it has 10 labelled mentions, and takes 20" in caplog.text
    assert not Path("model/context.npz").exists()


def test_context_cannot_be_trained_on_nothing():
    with pytest.raises(taxalink.TaxalinkError, match="nothing teaches context"):
        taxalink.train(["Crece E. coli."], output="model", only="context", **GIVEN)
