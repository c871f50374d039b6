"""The spaCy component, and mentions as a DocBin."""

import os
import shutil
from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

from spacy.language import Language
from spacy.tokens import Doc, DocBin, Span, SpanGroup
from spacy.util import filter_spans
from spacy.vocab import Vocab

from taxalink.corpus import NO_CODE, Document, Mention
from taxalink.corpus.jsonl import mention_record
from taxalink.corpus.tokens import Tokens
from taxalink.files import replacing
from taxalink.pipeline import Pipeline, load

SPANS_KEY = "taxalink"
_MODEL, _KB = "model", "kb.sqlite"


@Language.factory(
    "taxalink",
    default_config={"model": None, "kb": None, "lfs": None, "spans_key": SPANS_KEY},
    assigns=["doc.spans"],
    retokenizes=True,
)
class Component:
    """Puts the mentions in `doc.spans`, each with its label, and its code as `kb_id_`."""

    def __init__(
        self,
        nlp: Language,
        name: str,
        model: str | None,
        kb: str | None,
        lfs: str | None,
        spans_key: str,
    ) -> None:
        self._model, self._kb, self._lfs, self._key = model, kb, lfs, spans_key
        # Loaded late, since `from_disk` may bring other paths; and by process, since `nlp.pipe`
        # forks, and an SQLite connection must not cross a fork.
        self._pipelines: dict[int, Pipeline] = {}

    def __call__(self, doc: Doc) -> Doc:
        if (process := os.getpid()) not in self._pipelines:
            self._pipelines[process] = load(self._model, self._kb, self._lfs)
        mentions = self._pipelines[process].annotate(doc.text)
        _split_at(doc, {edge for mention in mentions for edge in (mention.start, mention.end)})
        _mark(doc, mentions, self._key)
        return doc

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_pipelines": {}}

    def to_disk(self, path: Path | str, *, exclude: Iterable[str] = ()) -> None:
        """The model and KB that were named are copied in. Functions are code, and stay outside."""
        with replacing(Path(path), folder=True) as draft:
            draft.mkdir()
            if self._model:
                shutil.copytree(self._model, draft / _MODEL)
            if self._kb:
                shutil.copyfile(self._kb, draft / _KB)

    def from_disk(self, path: Path | str, *, exclude: Iterable[str] = ()) -> Self:
        self._model = self._model and str(Path(path, _MODEL).resolve())
        self._kb = self._kb and str(Path(path, _KB).resolve())
        self._pipelines = {}
        return self


def write_docbin(documents: Iterable[Document], path: Path) -> None:
    """With taxalink's own tokens. `doc.ents` has the outermost mentions."""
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
        doc.set_ents(filter_spans(_mark(doc, note.mentions, SPANS_KEY)))
        docs.add(doc)
    docs.to_disk(path)


def _mark(doc: Doc, mentions: Sequence[Mention], key: str) -> list[Span]:
    spans = [_span(doc, m.start, m.end, m.label.value, str(m.code or NO_CODE)) for m in mentions]
    details = {"mentions": list(map(mention_record, mentions))}
    doc.spans[key] = SpanGroup(doc, name=key, attrs=details, spans=spans)
    return spans


def _span(doc: Doc, start: int, end: int, label: str, code: str, name: str = "") -> Span:
    span = doc.char_span(start, end, label, code, alignment_mode="expand", span_id=name)
    assert span is not None
    return span


def _split_at(doc: Doc, edges: set[int]) -> None:
    """Cut the tokens that have a mention's edge inside, as "anti-VIH" has."""
    cuts: dict[int, list[int]] = {}
    for edge in sorted(edges):
        around = doc.char_span(edge, edge + 1, alignment_mode="expand")
        if around and around[0].idx < edge < around[0].idx + len(around[0]):
            cuts.setdefault(around[0].i, []).append(edge - around[0].idx)
    if not cuts:
        return
    # Other components' spans count tokens, and spaCy does not move them.
    groups = {
        key: (group, [(s.start_char, s.end_char, s.label_, s.kb_id_, s.id_) for s in group])
        for key, group in doc.spans.items()
    }
    with doc.retokenize() as retokenizer:
        for position, inside in cuts.items():
            token = doc[position]
            parts = [token.text[a:b] for a, b in pairwise([0, *inside, len(token)])]
            head = (token, 0) if token.head == token else token.head
            retokenizer.split(token, parts, [head, *[(token, 0)] * len(inside)])
    for key, (group, places) in groups.items():
        spans = [_span(doc, *place) for place in places]
        doc.spans[key] = SpanGroup(doc, name=group.name, attrs=group.attrs, spans=spans)
