"""Mentions in spaCy's `Doc`, and a file of them as a `DocBin`."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from spacy.tokens import Doc, DocBin, Span, SpanGroup
from spacy.vocab import Vocab

from taxalink.core import Document, Mention
from taxalink.core.overlaps import outermost
from taxalink.core.tokens import Tokens
from taxalink.formats.jsonl import results_of_records
from taxalink.formats.record import RecordLayout
from taxalink.formats.results import Results
from taxalink.formats.tools.exports import gold_of
from taxalink.formats.tools.tasks import Task, name_in, span_record
from taxalink.formats.words import spacy_words
from taxalink.support.errors import TaxalinkError

SPANS_KEY = "taxalink"


def write_docbin(documents: Iterable[Document], layout: RecordLayout, path: Path) -> None:
    """Write the notes with taxalink's own tokens. `doc.ents` has the outermost mentions."""
    docs, vocab = DocBin(store_user_data=True), Vocab()
    for note in documents:
        tokens = Tokens(note.text)
        starts = {tokens.starts[sentence.start] for sentence in tokens.sentences()[1:]} | {0}
        cuts = spacy_words(note, tokens)
        words, spaces = [note.text[w.start : w.end] for w in cuts], [w.spaced for w in cuts]
        first: list[bool | int | None] = [word.start in starts for word in cuts]
        doc = Doc(vocab, words, spaces, sent_starts=first, user_data={"filename": note.name})
        doc.user_data["language"] = note.language
        if layout.kept:
            doc.user_data["metadata"] = layout.metadata(note)
        spans = dict(zip(note.mentions, mark(doc, note.mentions, layout, SPANS_KEY), strict=True))
        doc.set_ents([spans[mention] for _, mention in outermost(tokens, note.mentions)])
        docs.add(doc)
    docs.to_disk(path)


def read_docbin(path: Path) -> Results:
    """Read what `annotate` wrote, or any DocBin's entities. Without those, its spans are used."""
    try:
        docs = list(DocBin(store_user_data=True).from_disk(path).get_docs(Vocab()))
    except (ValueError, KeyError):
        raise TaxalinkError(f"{path}: this is not a DocBin. Save it again with spaCy.") from None
    places = [f"{path}, note {number}" for number in range(1, len(docs) + 1)]
    if docs and all(SPANS_KEY in doc.spans and "filename" in doc.user_data for doc in docs):
        records = (d.user_data | d.spans[SPANS_KEY].attrs | {"text": d.text} for d in docs)
        return results_of_records(path, list(zip(places, records, strict=True)))
    tasks = (_task(doc, f"{path.stem}-{number}") for number, doc in enumerate(docs, 1))
    return Results.of(path, gold_of(path, zip(places, tasks, strict=True)), RecordLayout())


def _task(doc: Doc, name: str) -> Task:
    spans = doc.ents or next((doc.spans[key] for key in ("sc", SPANS_KEY) if key in doc.spans), ())
    records = [
        span_record(doc.text, span.start_char, span.end_char, span.label_)
        | ({"code": span.kb_id_} if span.kb_id_ not in ("", "NIL") else {})
        for span in spans
        if span.text.strip()
    ]
    return Task(name_in(doc.user_data) or name, doc.text, records)


def mark(doc: Doc, mentions: Sequence[Mention], layout: RecordLayout, key: str) -> list[Span]:
    """Store the mentions in `doc.spans[key]`, with their records, and return the spans."""
    spans = [char_span(doc, m.start, m.end, str(m.label), str(m.code or "")) for m in mentions]
    details = {"mentions": list(map(layout.record, mentions))}
    doc.spans[key] = SpanGroup(doc, name=key, attrs=details, spans=spans)
    return spans


def char_span(doc: Doc, start: int, end: int, label: str, code: str, name: str = "") -> Span:
    span = doc.char_span(start, end, label, code, alignment_mode="expand", span_id=name)
    assert span is not None
    return span
