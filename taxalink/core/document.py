"""A note and the mentions in it."""

import re
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, Self

from taxalink.core.attributes import EMPTY, Attribute, KeyedAttribute
from taxalink.core.code import Code
from taxalink.core.highlight import highlighted
from taxalink.core.labels import Label, Labels

LONGEST_NOTE = 10_000_000  # characters; in a file, bytes
TOO_LONG = f"the note is past the limit of {LONGEST_NOTE // 10**6} MB. Cut it into several."
HALF_A_PAIR = re.compile("[\ud800-\udfff]")  # as where an export cut an emoji in two

AXES = ("Pet", "AnimalInjury", "Food", "Nosocomial")

Metadata = Mapping[str, str | None]


class Assertion(StrEnum):
    AFFIRMED = "affirmed"
    NEGATED = "negated"
    UNCERTAIN = "uncertain"
    UNKNOWN = "unknown"
    """The mention's context was not read."""


class Status(StrEnum):
    PRESENT = "present"
    PAST = "past"
    OTHER_PERSON = "other_person"
    PREVENTION = "prevention"
    GENERAL = "general"


class Resistance(StrEnum):
    METHICILLIN = "methicillin"
    ESBL = "esbl"
    CARBAPENEMASE = "carbapenemase"
    VANCOMYCIN = "vancomycin"
    CARBAPENEM = "carbapenem"
    """Resistant to a carbapenem, with or without an enzyme."""
    MDR = "mdr"
    """Called multi-, extensively or pan-resistant, or resistant in three classes of drugs."""


class Susceptibility(StrEnum):
    """How a laboratory classed an isolate's response to one drug."""

    SUSCEPTIBLE = "S"
    INTERMEDIATE = "I"
    RESISTANT = "R"


class Specimen(StrEnum):
    BLOOD = "blood"
    URINE = "urine"
    RESPIRATORY = "respiratory"
    STOOL = "stool"
    CSF = "csf"
    WOUND = "wound"
    SCREENING = "screening"
    OTHER = "other"


@dataclass(frozen=True, slots=True)
class Mention:
    """A labelled span, whose `text` is `document.text[start:end]`. Mentions may nest."""

    start: int
    end: int
    label: Label
    text: str = field(repr=False)  # reprs end up in logs
    code: Code | None = None
    """None if the label is not linked, or the mention has not been linked yet."""
    probability: float | None = None
    """The probability that the span is a mention, according to the label model or the tagger."""
    voters: tuple[str, ...] = ()
    """The labeling functions that proposed this span."""
    reason: str | None = None
    """The kind of evidence behind the code."""
    confidence: float | None = None
    """The probability that the code is right, given that the span is."""
    runners_up: tuple[tuple[Code, float], ...] = ()
    """The next likeliest codes, each with its probability."""
    attributes: Mapping[str, Any] = field(default_factory=dict, repr=False, hash=False)
    """The values of the attributes below and of the user's own, by name."""

    # Declaring an attribute here adds it to every format.
    assertion = Attribute[Assertion | None](Assertion)
    cue = Attribute[str | None](column=False)  # the words that decided the assertion
    impact = Attribute[tuple[str, ...]](values=AXES, several=True)
    status = Attribute[Status | None](Status)
    status_cue = Attribute[str | None](column=False)
    resistance = Attribute[tuple[Resistance, ...]](Resistance, several=True)
    enzymes = Attribute[tuple[str, ...]](several=True)  # and genes: "KPC", "OXA-48", "mecA"
    susceptible = Attribute[tuple[Resistance, ...]](Resistance, several=True)  # stated to lack
    resistance_cue = Attribute[str | None]()
    specimen = Attribute[Specimen | None](Specimen)
    other_specimens = Attribute[tuple[Specimen, ...]](Specimen, several=True)
    specimen_cue = Attribute[str | None](column=False)
    sentence = Attribute[str | None]()
    susceptibilities = KeyedAttribute[Susceptibility](Susceptibility)  # by the drug's English name
    context_confidence = Attribute[float | None](float)  # that the assertion and status are right
    sampled_on = Attribute[str | None]()  # the sample's date, as the note writes it

    def with_label(self, label: Label) -> Self:
        """Return a copy with this label, and without a code that the label cannot have."""
        fits = self.code.label == label if self.code and self.code.term else label.linked
        return replace(self, label=label, code=self.code if fits else None)

    def with_attributes(self, /, **values: object) -> Self:
        """Return a copy with these attributes set. An empty value unsets its attribute."""
        merged = {**self.attributes, **values}
        return replace(self, attributes={k: v for k, v in merged.items() if v not in EMPTY})


BUILT_IN_ATTRIBUTES = tuple(a for a in vars(Mention).values() if isinstance(a, Attribute))


class Mentions(list[Mention]):
    """One text's mentions. A notebook shows them highlighted in it."""

    def __init__(
        self, mentions: Iterable[Mention] = (), text: str = "", language: str | None = None
    ) -> None:
        super().__init__(mentions)
        self._text, self.language = text, language

    def _repr_html_(self) -> str:
        return highlighted(self._text, self)


@dataclass(frozen=True, slots=True)
class Document:
    """A note as stored: offsets into `text` count its BOM and every carriage return."""

    name: str
    text: str = field(repr=False)
    mentions: tuple[Mention, ...] = ()
    stored: str | None = field(default=None, repr=False, compare=False)
    """What the file holds, if `text` had to be extracted from that or repaired."""
    metadata: Metadata = field(default_factory=dict, repr=False, hash=False)
    """The columns that were kept from its row, as text."""
    language: str | None = field(default=None, compare=False)
    """The code of the language that the note was read in."""
    checked: tuple[range, ...] | None = field(default=None, compare=False)
    """In gold, the characters in which every mention is marked. None stands for the whole note."""

    def covers(self, start: int, end: int) -> bool:
        """Return whether its annotations say if these characters are a mention."""
        return self.checked is None or any(start in r and end <= r.stop for r in self.checked)

    def with_mentions(self, mentions: Iterable[Mention], language: str | None = None) -> Self:
        return replace(self, mentions=tuple(mentions), language=language or self.language)

    def with_labels(self, labels: Container[str] | None) -> Self:
        """Return a copy with only the mentions that have one of the labels. None keeps all."""
        if labels is None:
            return self
        return self.with_mentions(m for m in self.mentions if m.label in labels)

    def _repr_html_(self) -> str:
        details = (f"{name}: {value}" for name, value in self.metadata.items() if value)
        return highlighted(self.text, self.mentions, " · ".join([self.name, *details]))


def by_language(documents: Iterable[Document]) -> dict[str | None, list[Document]]:
    groups: dict[str | None, list[Document]] = {}
    for note in documents:
        groups.setdefault(note.language, []).append(note)
    return groups


def labels_of(documents: Iterable[Document]) -> list[Label]:
    """Return the labels of the documents' mentions. A label is linked if any mention's is."""
    found = [mention.label for note in documents for mention in note.mentions]
    present = set(found)
    return [label for label in Labels(found).values() if label in present]
