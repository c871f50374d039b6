"""The questions of an audit, and the order in which they are asked."""

import hashlib
import heapq
import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import cycle

from taxalink.core import Document, Label, Mention
from taxalink.core.tokens import Tokens, name_key
from taxalink.formats.notes import Notes

log = logging.getLogger(__name__)

_MOST_NOTES = 2000
_SENTENCES_A_MENTION = 2
_LONGEST_NAME = 4  # words of a suggested name
_READING_COST = 40  # words; a sentence so long must teach twice as much as a very short one


class Kind(StrEnum):
    MENTION = "mention"
    """A random mention of one label. Its answers give the precision."""
    SENTENCE = "sentence"
    """A random sentence. Its answers also show what was missed, and so give the recall."""
    CHOSEN = "chosen"
    """A sentence that was chosen for what it would teach. Its answers score nothing."""


@dataclass(frozen=True)
class Question:
    """A stretch of a note, whose right mentions a person is asked for."""

    kind: Kind
    note: Document = field(repr=False)
    start: int
    end: int
    mentions: tuple[Mention, ...]
    """The mentions that the pipeline found there."""

    @property
    def text(self) -> str:
        return self.note.text[self.start : self.end]

    @property
    def place(self) -> tuple[str, int, int]:
        return self.note.name, self.start, self.end


def shuffled_rank(seed: int, *key: object) -> bytes:
    """Return a sort key that looks random, and does not depend on what else is sorted."""
    return hashlib.sha256(ascii((seed, *key)).encode()).digest()


def drawn(notes: Notes, seed: int) -> list[Document]:
    """Read the notes, or a random sample of them if there are too many to annotate at once."""
    sources = heapq.nsmallest(_MOST_NOTES, notes.distinct(), lambda s: shuffled_rank(seed, s.name))
    if notes.count > _MOST_NOTES:
        log.info("The questions are drawn from %d of the %d notes.", _MOST_NOTES, notes.count)
    return list(notes.documents(sorted(sources, key=lambda source: source.name)))


def sentences_of(notes: Iterable[Document], kind: Kind) -> Iterator[Question]:
    """Yield a question for each sentence. Two that share a mention are asked as one."""
    for note in notes:
        tokens, start = Tokens(note.text), None
        for sentence in tokens.sentences():
            start = tokens.starts[sentence.start] if start is None else start
            end = tokens.ends[sentence[-1]]
            own = tuple(m for m in note.mentions if start <= m.start < end)
            if all(m.end <= end for m in own):
                if any(map(str.isalpha, note.text[start:end])):
                    yield Question(kind, note, start, end, own)
                start = None


class RandomSample:
    """All the sentences, and all the mentions of each label, in a seeded random order."""

    def __init__(self, notes: Sequence[Document], seed: int) -> None:
        def rank(question: Question) -> bytes:
            return shuffled_rank(seed, question.kind, *question.place)

        self.sentences = sorted(sentences_of(notes, Kind.SENTENCE), key=rank)
        self.mentions: dict[Label, list[Question]] = {}
        every = (Question(Kind.MENTION, n, m.start, m.end, (m,)) for n in notes for m in n.mentions)
        for question in sorted(every, key=rank):
            self.mentions.setdefault(question.mentions[0].label, []).append(question)

    def __iter__(self) -> Iterator[Question]:
        """Yield a mention and then two sentences, over and over. The labels take turns."""
        sentences = iter(self.sentences)
        streams = [iter(self.mentions[label]) for label in sorted(self.mentions)]
        turns = [each for own in streams for each in (own, *[sentences] * _SENTENCES_A_MENTION)]
        left = len(self.sentences) + sum(map(len, self.mentions.values()))
        for stream in cycle(turns or [sentences]):
            if not left:
                return
            if question := next(stream, None):
                left -= 1
                yield question


def most_instructive(
    sentences: Iterable[Question], gains: Mapping[str, float]
) -> Iterator[Question]:
    """Yield the sentences that have doubtful names, those with the most gain first.

    `gains` has each name's expected gain, by key. A name counts only in the first sentence that is
    chosen with it, so that no two questions teach the same.
    """
    asked = set[str]()

    def worth(names: Iterable[str], length: int) -> float:
        return sum(gains[name] for name in names if name not in asked) / (_READING_COST + length)

    queue = []
    for number, question in enumerate(sentences):
        words = name_key(question.text).split()
        runs = (words[at : at + n + 1] for at in range(len(words)) for n in range(_LONGEST_NAME))
        if names := sorted(gains.keys() & map(" ".join, runs)):
            queue.append((-worth(names, len(words)), number, names, len(words), question))
    heapq.heapify(queue)
    while queue:
        before, number, names, length, question = heapq.heappop(queue)
        if (now := worth(names, length)) == -before:
            asked.update(names)
            yield question
        elif now:
            heapq.heappush(queue, (-now, number, names, length, question))
