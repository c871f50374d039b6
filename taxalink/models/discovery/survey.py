"""One pass over the notes: how each word is used, and what the functions make of it."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from taxalink.core import Document, Label, zipf
from taxalink.labeling.aggregation import Weights
from taxalink.labeling.contexts import context_of
from taxalink.labeling.function_set import FunctionSet
from taxalink.labeling.votes import Vote
from taxalink.lexicon import Resolver
from taxalink.lexicon.lists import list_marks
from taxalink.lexicon.note import Note
from taxalink.lexicon.span import Span
from taxalink.support.progress import progress

_MOST_USES = 30  # kept of one wording, each from another note
_LONGEST_WORD = 40
_CUES = ("before_a_living_thing", "before_a_microbe")


class Use(NamedTuple):
    note: int
    start: int
    stop: int


@dataclass(slots=True)
class Wording:
    """A word, or a mention with the words after it. It is free where it is no mention."""

    spellings: Counter[str] = field(default_factory=Counter)
    marked: Counter[Label] = field(default_factory=Counter)
    """How often it is a whole mention."""
    uses: list[Use] = field(default_factory=list)
    free: int = 0
    notes: int = 0
    """How many have it free."""
    last_note: int = -1
    opposed: int = 0
    """Of its free uses, those with a vote against."""
    attached: int = 0
    """Those that touch a mention or a number, and so may be part of a longer name."""
    cued: int = 0
    """Those after words such as "infección por"."""
    listed: Counter[Label | str] = field(default_factory=Counter)
    """What stands next to it in lists: a mention by its label, or another word by its key."""
    head: Label | None = None
    """Of a phrase, the label of the mention that it begins with."""
    added: int = 0
    """Of a phrase, the words after that mention."""

    @property
    def text(self) -> str:
        """Its commonest spelling."""
        return self.spellings.most_common(1)[0][0]

    def is_known_as(self, label: Label) -> bool:
        return self.marked[label] > self.free / 2


class Survey:
    def __init__(
        self, documents: Iterable[Document], kb: Resolver, functions: FunctionSet, weights: Weights
    ) -> None:
        self.kb = kb
        self.words: dict[str, Wording] = {}
        self.phrases: dict[str, Wording] = {}
        self.texts: list[list[str]] = []
        """Each note's tokens."""
        self._keys: list[list[str]] = []
        self._marks = list_marks(kb.grammar)
        for document in progress(documents, "Surveying words"):
            self._read(*functions.vote(document, kb), weights)

    def contexts(self, wording: Wording) -> Iterator[str]:
        for note, start, stop in wording.uses:
            yield from context_of(self._keys[note], start, stop)

    def _read(self, note: Note, votes: list[Vote], weights: Weights) -> None:
        keys, texts = (list(map(sys.intern, each)) for each in (note.keys, note.tokens.texts))
        self._keys.append(keys)
        self.texts.append(texts)
        mentions = weights.mentions(note.document.text, votes)
        spans = [(note.span(m.start, m.end), m.label) for m in mentions]
        labels = {token: label for span, label in spans for token in span.tokens}
        whole = {span.start: label for span, label in spans if len(span) == 1}
        vetoed = {token for vote in votes if vote.span.vetoes for token in vote.span.tokens}
        opposed = {token for vote in votes if vote.span.opposes for token in vote.span.tokens}
        cued = {cue.stop for kind in _CUES for cue in note.find(note.cues[kind])}
        for at, key in enumerate(keys):
            if not key.isalpha() or not 1 < len(key) < _LONGEST_WORD or at in vetoed:
                continue
            if at in whole:
                self._use(self.words, key, texts[at], at, at + 1).marked[whole[at]] += 1
            elif at not in labels:
                word = self._free(self.words, key, texts[at], at, at + 1)
                word.opposed += at in opposed
                word.cued += at in cued
                word.attached += at - 1 in labels or at + 1 in labels or _is_numbered(note, at)
                for mark, other in ((at - 1, at - 2), (at + 1, at + 2)):
                    if 0 <= other < len(keys) and keys[mark] in self._marks:
                        word.listed[labels.get(other) or keys[other]] += 1
        for span, label in spans:
            for longer in _extensions(note, span):
                added = range(span.stop, longer.stop)
                if not any(t in vetoed or t in opposed or labels.get(t) == label for t in added):
                    key, text = note.key(longer), " ".join(note.text(longer).split())
                    phrase = self._free(self.phrases, key, text, longer.start, longer.stop)
                    phrase.head, phrase.added = label, sum(keys[t].isalnum() for t in added)

    def _use(
        self, table: dict[str, Wording], key: str, text: str, start: int, stop: int
    ) -> Wording:
        wording = table.get(key) or table.setdefault(key, Wording())
        wording.spellings[text] += 1
        uses, number = wording.uses, len(self.texts) - 1
        if len(uses) < _MOST_USES and not (uses and uses[-1].note == number):
            uses.append(Use(number, start, stop))
        return wording

    def _free(
        self, table: dict[str, Wording], key: str, text: str, start: int, stop: int
    ) -> Wording:
        wording = self._use(table, key, text, start, stop)
        wording.free += 1
        wording.notes += wording.last_note != len(self.texts)
        wording.last_note = len(self.texts)
        return wording


def _is_numbered(note: Note, at: int) -> bool:
    """As in "HTLV-1" and "H1N1"."""
    tokens, keys = note.tokens, note.keys
    joined = at + 1 < len(keys) and tokens.ends[at] == tokens.starts[at + 1]
    return joined and (keys[at + 1].isdigit() or keys[at + 1] == "-")


def _extensions(note: Note, mention: Span) -> Iterator[Span]:
    """The mention with the next word or two. Words such as "de" may stand between, uncounted."""
    words, stop = 0, min(mention.stop + 4, note.sentence_at(mention.start).stop)
    for at in range(mention.stop, stop):
        text = note.tokens.texts[at]
        if text == "-" or (text.islower() and note.grammar.frequency(text) >= zipf.FUNCTION_WORD):
            continue
        if not text.isalnum() or words == 2:
            return
        words += 1
        yield Span(mention.start, at + 1)
