"""A language's context rules, which are data. docs/context.md gives their format."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from pathlib import Path
from typing import Any

from taxalink.core.code import Code
from taxalink.core.document import Assertion, Resistance, Specimen, Status
from taxalink.core.glosses import Gloss, Glosses
from taxalink.core.named_words import NamedWords
from taxalink.core.phrase import Phrase, PhraseIndex
from taxalink.support.errors import TaxalinkError
from taxalink.support.files import overlaid, read_settings
from taxalink.support.threads import cached_property


class Direction(StrEnum):
    FORWARD = "forward"
    BACKWARD = "backward"
    EITHER = "either"
    WITHIN = "within"
    SECTION = "section"
    FOOTER = "footer"


SHARED_RULES = Path(__file__).with_name("context.toml")

_CATEGORIES: dict[str, type[StrEnum]] = {
    "assertion": Assertion,
    "status": Status,
    "specimen": Specimen,
    # These four read the phrases that describe a resistance.
    "enzyme": Resistance,
    "mechanism": Resistance,
    "resistant_name": Resistance,
    "susceptible_name": Resistance,
}
_TABLES = ("words", "ends", "layout", "lab", "specimens", "glosses", "rephrasings")
_LAYOUT: dict[str, Any] = {
    "abbreviations": [],
    "open_ends": [],
    "continuations": [],
    "unmasked": [],
    "traits": [],
}
_RULE = {
    "id": "",
    "example": "",
    "cues": [],
    "category": "",
    "direction": "forward",
    "ends": [],
    "forward_if": [],
    "reach": 90,
    "priority": 2,
    "yields": False,
    "retracts": False,
    "labels": "all",
    "under": [],
}
_LABELS = {"all": (True, False), "organisms": (True,), "own": (False,)}
_SHARED = {"line": r"(?<=\n\n)", "paragraph": r"(?<=\n\n\n)"}


@dataclass(frozen=True, eq=False)
class Rule:
    id: str
    """The name by which the context model knows this rule's votes."""
    example: str
    cues: Phrase
    category: Any
    """None for a pseudo-cue, which only keeps others from matching its words."""
    direction: Direction
    ends: tuple[Phrase, ...]
    forward_if: Phrase | None
    """What must follow a cue that works either way, for it to work forward."""
    reach: int
    """In tokens."""
    priority: int
    yields: bool
    """Whether a more distant cue whose scope covers this one overrules it."""
    retracts: bool
    """Whether it also takes back the note's earlier mentions of the same name."""
    for_organisms: tuple[bool, ...]
    under: Code | None


class ContextRules:
    """The rules read from some files, each of which extends those before it."""

    def __init__(self, *paths: Path, checked: bool = True) -> None:
        """Read the files. Unless `checked`, a pattern is only compiled and checked on first use."""
        self._checked = checked
        defaults: dict[str, Any] = {name: {} for name in (*_TABLES, *_CATEGORIES)}
        files = {path: read_settings(path, defaults) for path in paths}
        tables: dict[str, dict[str, Any]] = {"words": {}, "ends": {}, "layout": dict(_LAYOUT)}
        tables |= {"lab": {}, "specimens": {}}
        # Validate after each file, so that an error names the file that caused it.
        for path, settings in files.items():
            with _faults(path, "[words], [ends], [layout], [lab] or [specimens]"):
                for name in ("layout", "lab", "specimens"):  # the first file names their lists
                    overlaid(tables[name] or settings[name], settings[name], path)
                for name, table in tables.items():
                    for key, cues in settings[name].items():
                        table[key] = [
                            *table.get(key, ()),
                            *([cues] if isinstance(cues, str) else cues),
                        ]
                self._define(**tables)
        glosses: dict[str, list[Gloss]] = {"glosses": [], "rephrasings": []}
        self._rules: dict[str, list[Rule]] = {name: [] for name in _CATEGORIES}
        # A later file comes first, so that its rules win on the same words.
        for path, settings in reversed(files.items()):
            for name, listed in glosses.items():
                with _faults(path, f"[{name}]"):
                    pairs = settings[name].items()
                    listed += [Gloss(self._words.expanded(said), put) for said, put in pairs]
            for name, kind in _CATEGORIES.items():
                for number, rule in enumerate(settings[name], 1):
                    with _faults(path, f"rule {number} of [[{name}]]"):
                        self._rules[name].append(self._rule(kind, overlaid(_RULE, rule, path)))
        self.glosses = Glosses(*glosses.values())

    def __getitem__(self, attribute: str) -> list[Rule]:
        return self._rules[attribute]

    @cache  # noqa: B019 (a language's rules last as long as the process)
    def facing(self, attribute: str, *directions: Direction) -> list[Rule]:
        """Return an attribute's rules that have one of these directions, in order."""
        return [rule for rule in self[attribute] if rule.direction in directions]

    @cached_property
    def index(self) -> PhraseIndex:
        """The cues of every rule, by their triggers."""
        return PhraseIndex(rule.cues for rules in self._rules.values() for rule in rules)

    def _define(
        self,
        words: Mapping[str, Any],
        ends: Mapping[str, Any],
        layout: Mapping[str, Any],
        lab: Mapping[str, Any],
        specimens: Mapping[str, Any],
    ) -> None:
        self._words = NamedWords(_SHARED)
        for name, listed in words.items():
            self._words.define(name, listed)
        self._ends = {name: self._compiled(cues) for name, cues in ends.items()}
        self.lab = {name: self._compiled(cues) for name, cues in lab.items()}
        self.specimens = {name: self._compiled(cues) for name, cues in specimens.items()}
        self.abbreviations, self.open_ends, self.continuations, self.unmasked, self.traits = map(
            self._compiled, layout.values()
        )

    def _rule(self, kind: type[StrEnum], rule: Mapping[str, Any]) -> Rule:
        return Rule(
            str(rule["id"] or rule["category"]),
            str(rule["example"]),
            self._compiled(rule["cues"]),
            kind(rule["category"]) if rule["category"] else None,
            Direction(rule["direction"]),
            tuple(self._ends[name] for name in rule["ends"]),
            self._compiled(rule["forward_if"]) if rule["forward_if"] else None,
            int(rule["reach"]),
            int(rule["priority"]),
            bool(rule["yields"]),
            bool(rule["retracts"]),
            _LABELS[rule["labels"]],
            Code.of(*map(int, rule["under"])) if rule["under"] else None,
        )

    def _compiled(self, cues: Iterable[str] | str) -> Phrase:
        return Phrase(self._words.expanded(cues) or "(?!)", checked=self._checked)


@contextmanager
def _faults(path: Path, place: str) -> Iterator[None]:
    try:
        yield
    except (LookupError, ValueError, TypeError, AttributeError, re.error) as error:
        fault = f"{error} is not known" if isinstance(error, KeyError) else error
        raise TaxalinkError(f"{path}: {place} is wrong: {fault}.") from None
