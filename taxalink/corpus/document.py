"""A note and the mentions in it."""

from dataclasses import dataclass, field
from enum import StrEnum

from taxalink.corpus.code import Code

LONGEST_NOTE = 10_000_000  # characters; in a file, bytes
TOO_LONG = f"the note is past the limit of {LONGEST_NOTE // 10**6} MB. Cut it into several."


class Label(StrEnum):
    SPECIES = "SPECIES"
    HUMAN = "HUMAN"


class Assertion(StrEnum):
    AFFIRMED = "affirmed"
    NEGATED = "negated"
    UNCERTAIN = "uncertain"


@dataclass(frozen=True, slots=True)
class Mention:
    """`text` is `document.text[start:end]`. Mentions may nest."""

    start: int
    end: int
    label: Label
    text: str = field(repr=False)  # reprs end up in logs
    code: Code | None = None
    probability: float | None = None
    """That the span is a mention, as the aggregator or the tagger saw it."""
    voters: tuple[str, ...] = ()
    """The labeling functions that proposed this span."""
    reason: str | None = None
    """The kind of evidence behind the code."""
    confidence: float | None = None
    """That the code is right, if the span is."""
    runners_up: tuple[tuple[Code, float], ...] = ()
    """The next likeliest codes, each with its probability."""
    assertion: Assertion | None = None
    """Of an organism, as `annotate` read it."""
    cue: str | None = field(default=None, repr=False)
    """The words that decided the assertion."""
    impact: tuple[str, ...] = ()
    """The axes of clinical impact that it supports."""


@dataclass(frozen=True, slots=True)
class Document:
    """A note as stored: offsets into `text` count its BOM and every carriage return."""

    name: str
    text: str = field(repr=False)
    mentions: tuple[Mention, ...] = ()
    stored: str | None = field(default=None, repr=False, compare=False)
    """What the file holds, if `text` had to be extracted from that or repaired."""
