"""One pass over the notes: how each word is used, and what the functions make of it."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from taxalink.core import Document, Label, zipf
from taxalink.kb import Store
from taxalink.labeling.aggregation import Weights
from taxalink.labeling.contexts import Uses
from taxalink.labeling.function_set import FunctionSet
from taxalink.labeling.votes import Vote
from taxalink.lexicon.lists import list_marks
from taxalink.lexicon.note import Note
from taxalink.lexicon.span import Span
from taxalink.support.progress import progress

_LONGEST_WORD = 40
_CUES = ("before_a_living_thing", "before_a_microbe")


@dataclass(slots=True)
class SurfaceForm(Uses):
    """The uses of a word, or of a mention plus the next words. A free use is one in no mention."""

    spellings: dict[str, int] = field(default_factory=dict)
    marked: dict[Label, int] = field(default_factory=dict)
    """How often it is a whole mention, by label."""
    free: int = 0
    notes: int = 0
    """How many notes have a free use of it."""
    last_note: int = -1
    last_free_note: int = -1
    opposed: int = 0
    """How many free uses have a vote against."""
    attached: int = 0
    """How many free uses touch a mention or a number, and so may be part of a longer name."""
    cued: int = 0
    """How many free uses follow words such as "infección por"."""
    listed: list[Label | str] = field(default_factory=list)
    """What stands next to it in lists: a mention by its label, or another word by its key."""
    head: Label | None = None
    """For a phrase, the label of the mention that it begins with."""
    added: int = 0
    """For a phrase, how many words follow that mention."""
    last_token: str = ""
    """For a phrase, its last token as first written."""
    closed: int = 0
    """For a phrase, how many of its `contexts` have punctuation or a conjunction next."""

    @property
    def text(self) -> str:
        """Its commonest spelling."""
        return max(self.spellings, key=self.spellings.__getitem__)

    def count(
        self,
        text: str,
        note: int,
        keys: list[str],
        start: int,
        stop: int,
        label: Label | None = None,
    ) -> bool:
        """Count a use, and return whether its context was kept. At most one is kept per note."""
        self.spellings[text] = self.spellings.get(text, 0) + 1
        if label:
            self.marked[label] = self.marked.get(label, 0) + 1
        else:
            self.free += 1
            self.notes += self.last_free_note != note
            self.last_free_note = note
        is_first, self.last_note = self.last_note != note, note
        return is_first and self.add_context(keys, start, stop)

    def is_known_as(self, label: Label) -> bool:
        return self.marked.get(label, 0) > self.free / 2


class Survey:
    def __init__(
        self, documents: Iterable[Document], kb: Store, functions: FunctionSet, weights: Weights
    ) -> None:
        self.kb = kb
        self.words: dict[str, SurfaceForm] = defaultdict(SurfaceForm)
        self.phrases: dict[str, SurfaceForm] = defaultdict(SurfaceForm)
        self.found: list[set[tuple[int, int]]] = []
        """For each note, the offsets of the mentions that the functions find."""
        self._marks = list_marks(kb.grammar)
        for document in progress(documents, "Surveying words"):
            self._read(*functions.vote(document, kb), weights)

    def _read(self, note: Note, votes: list[Vote], weights: Weights) -> None:
        keys, texts = list(map(sys.intern, note.keys)), note.tokens.texts
        mentions = weights.mentions(note.document.text, votes)
        self.found.append({(m.start, m.end) for m in mentions})
        number = len(self.found)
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
                self.words[key].count(texts[at], number, keys, at, at + 1, whole[at])
            elif at not in labels:
                (word := self.words[key]).count(texts[at], number, keys, at, at + 1)
                word.opposed += at in opposed
                word.cued += at in cued
                word.attached += at - 1 in labels or at + 1 in labels or _is_numbered(note, at)
                for mark, other in ((at - 1, at - 2), (at + 1, at + 2)):
                    if 0 <= other < len(keys) and keys[mark] in self._marks:
                        word.listed.append(labels.get(other) or keys[other])
        for span, label in spans:
            for longer in _extensions(note, span):
                added = range(span.stop, longer.stop)
                if not any(t in vetoed or t in opposed or labels.get(t) == label for t in added):
                    phrase, stop = self.phrases[note.key(longer)], longer.stop
                    text, following = note.text(longer), "".join(texts[stop : stop + 1])
                    if phrase.count(" ".join(text.split()), number, keys, longer.start, stop):
                        joins = following in note.grammar.conjunctions
                        phrase.closed += joins or not following.isalnum()
                    phrase.head, phrase.added = label, sum(keys[t].isalnum() for t in added)
                    phrase.last_token = phrase.last_token or texts[stop - 1]


def _is_numbered(note: Note, at: int) -> bool:
    """Return whether a number or a hyphen is attached to the word, as in "HTLV-1" and "H1N1"."""
    tokens, keys = note.tokens, note.keys
    joined = at + 1 < len(keys) and tokens.ends[at] == tokens.starts[at + 1]
    return joined and (keys[at + 1].isdigit() or keys[at + 1] == "-")


def _extensions(note: Note, mention: Span) -> Iterator[Span]:
    """Yield the mention extended by one word and by two, not counting words such as "de"."""
    words, stop = 0, min(mention.stop + 4, note.sentence_at(mention.start).stop)
    for at in range(mention.stop, stop):
        text = note.tokens.texts[at]
        if text == "-" or (text.islower() and note.grammar.frequency(text) >= zipf.FUNCTION_WORD):
            continue
        if not text.isalnum() or words == 2:
            return
        words += 1
        yield Span(mention.start, at + 1)
