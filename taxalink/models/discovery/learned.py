"""The names that a model has learned, and how they reach the rules."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self, TypeVar

from taxalink.core import Code, Label, Mention
from taxalink.core.tokens import name_key
from taxalink.kb import Name, Store
from taxalink.kb.records import GENERA, LEARNED, OWN_TOPIC, SPECIES, Kind
from taxalink.labeling.function import LabelingFunction
from taxalink.labeling.function_set import FunctionSet
from taxalink.labeling.shortcuts import word_list
from taxalink.lexicon.note import Note
from taxalink.lexicon.span import Span
from taxalink.models.discovery.glossary import Glossary, translating
from taxalink.support.threads import cached_property

KB = TypeVar("KB", bound=Store)

_FUNCTION = "learned_"  # the label's name follows
_LISTS = ("believed", "doubted")  # the keys in names.json of the accepted and the uncertain


def kb_vouches_for(label: Label) -> bool:
    """Return whether the KB has evidence on a label. Others are learned from context alone."""
    return label.built_in or label.is_organism


@dataclass(frozen=True)
class Candidate:
    """A surface form that may be a name."""

    text: str = field(repr=False)  # reprs end up in logs
    label: Label
    probability: float
    """The probability that a use which the functions leave unmarked is a mention."""
    notes: int
    """How many notes have such a use."""
    code: Code | None = None
    confidence: float = 0.0
    """The probability that the code is right."""
    topic: str = OWN_TOPIC
    ordinary: bool = False
    """Whether it is tagged only where the context supports it."""
    language: str | None = None
    """The code of the language of the notes that have it; None for a Latin name."""

    @property
    def is_latin(self) -> bool:
        return self.topic in (GENERA, SPECIES)


@dataclass(frozen=True)
class LearnedNames:
    accepted: tuple[Candidate, ...] = ()
    uncertain: tuple[Candidate, ...] = ()
    """The candidates that are only suggested, and never tagged."""
    notes: Mapping[str, int] = field(default_factory=dict)
    """How many notes the names were learned from, by language."""
    glossaries: tuple[Glossary, ...] = ()
    """A glossary for each language that has no pack."""

    def __bool__(self) -> bool:
        """Return whether there is any accepted name or glossary."""
        return bool(self.accepted or self.glossaries)

    @classmethod
    def load(cls, path: Path) -> Self:
        stored = json.loads(path.read_text("utf-8"))
        accepted, uncertain = (tuple(map(_read, stored[part])) for part in _LISTS)
        notes = {code: int(count) for code, count in stored["notes"].items()}
        return cls(accepted, uncertain, notes, tuple(map(_read_glossary, stored["glossaries"])))

    def save(self, path: Path) -> None:
        names = (list(map(_plain, each)) for each in (self.accepted, self.uncertain))
        lists = dict(zip(_LISTS, names, strict=True))
        stored = {"notes": self.notes, **lists, "glossaries": list(map(vars, self.glossaries))}
        path.write_text(json.dumps(stored, ensure_ascii=False, indent=1) + "\n", "utf-8")

    def demoting(self, candidates: Sequence[Candidate]) -> Self:
        """Return the names with some accepted ones made mere suggestions."""
        moved = set(candidates)
        accepted = tuple(each for each in self.accepted if each not in moved)
        return replace(self, accepted=accepted, uncertain=(*candidates, *self.uncertain))

    def applied(self, kb: KB, functions: FunctionSet) -> tuple[KB, FunctionSet]:
        """Return the KB with the learned names added, and the functions plus ones to find them."""
        if self.accepted:
            kb, functions = (
                _with_names(kb, self.accepted),
                functions.with_learned(self._functions(kb)),
            )
        return kb, functions.with_learned(translating(self.glossaries, functions))

    def qualified(self, mention: Mention) -> Mention:
        """Cap a learned word's mention at the word's probability, and mark its code as learned."""
        learned = any(voter.startswith(_FUNCTION) for voter in mention.voters)
        if not (learned and (word := self._by_key.get((name_key(mention.text), mention.label)))):
            return mention
        mention = replace(mention, probability=min(word.probability, mention.probability or 1.0))
        if not mention.label.is_organism or mention.code != word.code:
            return mention
        return replace(mention, reason="learned", confidence=word.confidence, runners_up=())

    @cached_property
    def _by_key(self) -> dict[tuple[str, Label], Candidate]:
        return {(name_key(each.text), each.label): each for each in self.accepted}

    def _functions(self, kb: Store) -> Iterator[LabelingFunction]:
        lists: dict[Label, dict[str | None, dict[str, Code | None]]] = {}
        for each in self.accepted:
            plain = not each.ordinary and not each.is_latin
            if plain and (not each.label.built_in or _is_undecided(kb, name_key(each.text))):
                words = lists.setdefault(each.label, {}).setdefault(each.language, {})
                words[each.text] = each.code
        return (_word_lists(label, by_language) for label, by_language in lists.items())


def _word_lists(
    label: Label, by_language: Mapping[str | None, Mapping[str, Code | None]]
) -> LabelingFunction:
    """Return one function that finds the words of a note's language and of its base languages."""
    lists = {code: word_list(label, words) for code, words in by_language.items()}

    def rule(doc: Note, kb: Store) -> Iterator[Span]:
        for language in (doc.language, *doc.language.bases):
            yield from lists[language.code].rule(doc, kb) if language.code in lists else ()

    first, summary = next(iter(lists.values())), "Names that the model learned."
    return replace(first, name=_FUNCTION + label.lower(), rule=rule, built_in=True, summary=summary)


def _with_names(kb: KB, candidates: Iterable[Candidate]) -> KB:
    return kb.with_learned(
        Name(c.text, c.code, Kind(c.topic, c.language, LEARNED), c.ordinary)
        for c in candidates
        if c.code and c.label.built_in
    )


def _is_undecided(kb: Store, key: str) -> bool:
    return not (kb.is_own(key) or key in kb.removed or kb.is_rejected(key))


def _plain(candidate: Candidate) -> dict[str, object]:
    code = candidate.code and str(candidate.code)
    return vars(candidate) | {"linked": candidate.label.linked, "code": code}


def _read_glossary(stored: dict[str, Any]) -> Glossary:
    words = {word: str(gloss) for word, gloss in stored["words"].items()}
    return Glossary(str(stored["language"]), str(stored["pack"]), words)


def _read(stored: dict[str, object]) -> Candidate:
    return Candidate(
        str(stored["text"]),
        Label(str(stored["label"]), linked=bool(stored["linked"])),
        float(str(stored["probability"])),
        int(str(stored["notes"])),
        Code.parse(str(stored["code"])) if stored["code"] else None,
        float(str(stored["confidence"])),
        str(stored["topic"]),
        bool(stored["ordinary"]),
        str(stored["language"]) if stored["language"] else None,
    )
