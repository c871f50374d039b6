"""Assertion on valid/, and with --nubes on real hospital sentences, beside negspacy."""

import re
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import spacy
from negspacy.negation import Negex  # noqa: F401  (it registers the component)
from negspacy.termsets import termset
from spacy.util import filter_spans

from benchmarks.context_labels import is_held_out, labelled, negex
from benchmarks.harness import Data, print_table, read_options
from taxalink import Assertion, Document, KnowledgeBase, Mention, load, word_list
from taxalink.clinical.attributes import with_context
from taxalink.clinical.context.model import ContextModel
from taxalink.core.scores import Score
from taxalink.formats.livingner import read_corpus
from taxalink.formats.table import read_table
from taxalink.lexicon.note import Note

_FINDINGS = (
    "adenopatías alergias anemia astenia cefalea convulsiones crepitantes derrame diarrea disnea "
    "disuria dolor edema edemas escalofríos estreñimiento expectoración febrícula fiebre fractura "
    "hematuria hemoptisis hemorragia ictericia infección isquemia mareo mareos metástasis náuseas "
    "neumonía ortopnea palpitaciones prurito sangrado síncope soplos tos vómito vómitos"
)
_SPAN = re.compile(r"(?m)^(T\d+)\t(\w+) (\d+)[ ;\d]* (\d+)\t")
_SCOPE = re.compile(r"(?m)^R\d+\t\w*Scope Arg1:(T\d+) Arg2:(T\d+)")


def on_reports(data: Data) -> None:
    """On the gold spans, against labels that a model gave without having seen the cues."""
    rows = read_table(Path(__file__).with_name("assertions.tsv")).rows
    gold = {(r["filename"], int(r["off0"]), int(r["off1"])): r["assertion"] for r in rows}
    kb = KnowledgeBase(data.kb)
    found = {
        place: mention.assertion
        for note in read_corpus(data.corpus / "valid")
        for mention in with_context(Note(note, kb), note.mentions)
        if (place := (note.name, mention.start, mention.end)) in gold
    }
    scores = {kind: _score(gold, found, kind) for kind in Assertion if kind != Assertion.UNKNOWN}
    print_table(
        ("assertion", "mentions", "precision", "recall", "F1"),
        [(kind, s.gold, s.precision, s.recall, s.f1) for kind, s in scores.items()],
    )


def on_nubes(folder: Path) -> None:
    """Both systems are given our mentions. Their times leave out the finding of those."""
    findings = word_list("FINDING", _FINDINGS.split(), name="findings")
    pipeline = load(lfs=[findings], labels="SPECIES,FINDING")
    texts = {path: path.read_bytes().decode() for path in sorted(folder.glob("*.txt"))}
    notes = [Document(str(p), text, tuple(pipeline.annotate(text))) for p, text in texts.items()]
    start = time.perf_counter()
    ours = {
        (note.name, m): m.assertion
        for note in notes
        for m in with_context(Note(note, pipeline.kb), note.mentions)
    }
    middle = time.perf_counter()
    theirs = _by_negspacy(notes)
    print_table(
        ("system", "seconds"),
        [("ours", middle - start), ("negspacy", time.perf_counter() - middle)],
    )
    marked = {(note.name, m): kind for note in notes for m, kind in _marked(note).items()}
    rows = []
    for label in ("SPECIES", "FINDING"):
        gold, found, peer = (
            {(name, m.start, m.end): kind for (name, m), kind in side.items() if m.label == label}
            for side in (marked, ours, theirs)
        )
        for kind in (Assertion.NEGATED, Assertion.UNCERTAIN):
            s, other = (_score(gold, side, kind) for side in (found, peer))
            rows.append((label, kind, s.gold, s.precision, s.recall, s.f1, other.f1))
    print_table(("label", "assertion", "mentions", "precision", "recall", "F1", "negspacy"), rows)


def _marked(note: Document) -> dict[Mention, str]:
    """By the scopes that overlap each mention. An uncertain one outranks a negated one."""
    annotations = Path(note.name).with_suffix(".ann").read_text("utf-8")
    spans = {mark: (kind, int(a), int(b)) for mark, kind, a, b in _SPAN.findall(annotations)}
    pairs = [(spans[cue], spans[scope]) for cue, scope in _SCOPE.findall(annotations)]

    def assertion(m: Mention) -> str:
        over = {cue[0][:3] for cue, (_, start, end) in pairs if start < m.end and m.start < end}
        return "uncertain" if "Unc" in over else "negated" if "Neg" in over else "affirmed"

    return {mention: assertion(mention) for mention in note.mentions}


def _by_negspacy(notes: list[Document]) -> dict[tuple[str, Mention], str]:
    """With its Spanish terms. NUBes has a sentence on each line."""
    nlp = spacy.blank("es")
    negex = nlp.add_pipe("negex", config={"neg_termset": termset("es_clinical").get_patterns()})
    found = {}
    for note in notes:
        doc = nlp.make_doc(note.text)
        for token in doc[1:]:
            token.is_sent_start = "\n" in doc[token.i - 1].text
        spans = (doc.char_span(m.start, m.end, "X", alignment_mode="expand") for m in note.mentions)
        doc.set_ents(filter_spans(filter(None, spans)))
        negated = [(e.start_char, e.end_char) for e in negex(doc).ents if e._.negex]
        for m in note.mentions:
            denied = any(start < m.end and m.start < end for start, end in negated)
            found[note.name, m] = "negated" if denied else "affirmed"
    return found


def _score(gold: Mapping[Any, object], found: Mapping[Any, object], kind: str) -> Score:
    return Score.of(*({place for place in side if side[place] == kind} for side in (gold, found)))


def on_negex(kit: Path, trial: Path) -> None:
    """On the fifth of the phrases that the trial model of scripts/train_context.py never saw."""
    pipeline, model = load(language="en"), ContextModel.load(trial)
    notes = [labelled(note, pipeline) for note in negex(kit) if is_held_out(note.name)]
    gold = dict(enumerate(answer for each in notes for answer in each.answers.values()))
    rows = []
    for name, alone in (("rules", True), ("with the model", False)):
        read = (with_context(n.note, n.mentions, model, rules_alone=alone)[-1] for n in notes)
        found = dict(enumerate(read))
        scores = []
        for field, kind in (("assertion", "negated"), ("status", "past")):
            wanted, given = ({n: getattr(m, field) for n, m in s.items()} for s in (gold, found))
            scores.append(_score(wanted, given, kind))
        rows.append((name, len(gold), *(score.f1 for score in scores)))
    print_table(("by", "phrases", "negated", "past"), rows)


if __name__ == "__main__":
    options = read_options(__doc__)
    on_reports(options)
    if options.nubes:
        on_nubes(options.nubes)
    if options.negex:
        on_negex(options.negex, options.work / "trial.npz")
