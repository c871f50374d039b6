"""Mentions in spaCy's `Doc`, and a file of them as a `DocBin`."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path

from spacy.tokens import Doc, DocBin, Span, SpanGroup
from spacy.vocab import Vocab

from taxalink.core import Document, Mention
from taxalink.core.overlaps import outermost
from taxalink.core.tokens import Tokens
from taxalink.formats.jsonl import results_of_records
from taxalink.formats.record import RecordLayout
from taxalink.formats.results import Results
from taxalink.support.errors import TaxalinkError

SPANS_KEY = "taxalink"


def write_docbin(documents: Iterable[Document], layout: RecordLayout, path: Path) -> None:
    """Write the notes with taxalink's own tokens. `doc.ents` has the outermost mentions."""
    docs, vocab = DocBin(store_user_data=True), Vocab()
    for note in documents:
        tokens = Tokens(note.text)
        starts = {tokens.starts[sentence.start] for sentence in tokens.sentences()[1:]} | {0}
        edges = {edge for mention in note.mentions for edge in (mention.start, mention.end)}
        words, spaces, first = list[str](), list[bool](), list[bool | int | None]()
        for start, end in pairwise(
            sorted({0, len(note.text), *tokens.starts, *tokens.ends, *edges})
        ):
            if note.text[start:end] == " " and words and not spaces[-1]:
                spaces[-1] = True
            else:
                words.append(note.text[start:end])
                spaces.append(False)
                first.append(start in starts)
        doc = Doc(vocab, words, spaces, sent_starts=first, user_data={"filename": note.name})
        doc.user_data["language"] = note.language
        if layout.kept:
            doc.user_data["metadata"] = layout.metadata(note)
        spans = dict(zip(note.mentions, mark(doc, note.mentions, layout, SPANS_KEY), strict=True))
        doc.set_ents([spans[mention] for _, mention in outermost(tokens, note.mentions)])
        docs.add(doc)
    docs.to_disk(path)


def read_docbin(path: Path) -> Results:
    try:
        docs = DocBin(store_user_data=True).from_disk(path).get_docs(Vocab())
        records = [
            (f"{path}, note {number}", doc.user_data | doc.spans[SPANS_KEY].attrs)
            for number, doc in enumerate(docs, 1)
        ]
    except (ValueError, KeyError):
        raise TaxalinkError(f"{path}: not a DocBin as 'annotate' writes it.") from None
    return results_of_records(path, records)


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
