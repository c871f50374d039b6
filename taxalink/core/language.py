"""What the pipeline needs to know of a language."""

import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from taxalink.core.context_rules import ContextRules
from taxalink.core.grammar import Grammar
from taxalink.core.phrase import Phrase
from taxalink.errors import TaxalinkError
from taxalink.files import overlaid, read_settings, read_text, require
from taxalink.threads import cached_property

# The kinds of cue in each section of a cues.toml. The Spanish one explains them.
_KINDS = {
    "names": ("before_a_living_thing", "before_a_microbe", "trait"),
    "impact": (
        *("contact", "injury", "called_a_pet", "owned", "allergy", "in_hospital", "nosocomial"),
        *("isolated", "kept_nearby", "eaten", "injured_by", "acquired", "cultured"),
        *("multiresistant", "on_arrival", "differential", "after_differential"),
    ),
}


class Language:
    """A folder, named by the language's code, and the labeling functions that are built into it.

    The folder may hold `grammar.toml`, `cues.toml`, `context.toml`, `weights.json` and `lexicon/`.
    """

    def __init__(self, folder: Path | str, functions: Iterable[Any] = ()) -> None:
        self.folder = require(Path(folder)).resolve()
        self.code = self.folder.name
        self.grammar = Grammar(self.folder)
        self.functions = tuple(functions)
        self.name_cues, self.impact_cues = _cues(self.folder / "cues.toml")
        weights = self.folder / "weights.json"
        self.weights = read_weights(weights) if weights.exists() else {}

    @cached_property
    def context(self) -> ContextRules:
        return ContextRules(self.folder / "context.toml")

    def __repr__(self) -> str:
        return f"<Language {self.code}>"


def read_weights(path: Path) -> dict[str, float]:
    """By function, the probability that its vote is right."""
    try:
        stored = json.loads(read_text(path).removeprefix("\ufeff"))
        return {name: float(weight) for name, weight in stored.items()}
    except (ValueError, TypeError, AttributeError):
        raise TaxalinkError(f"{path}: not a JSON object of numbers by function.") from None


def _cues(path: Path) -> Iterable[dict[str, Phrase]]:
    """For each section, a phrase for each kind. One that the file lacks matches nothing."""
    sections = read_settings(path, {section: {} for section in _KINDS})
    for section, kinds in _KINDS.items():
        given: Mapping[str, Any] = overlaid(dict.fromkeys(kinds), sections[section], path)
        yield {kind: _phrase(path, kind, cues or "(?!)") for kind, cues in given.items()}


def _phrase(path: Path, kind: str, cues: Any) -> Phrase:
    try:
        return Phrase(*[cues] if isinstance(cues, str) else cues)
    except (TypeError, re.error):
        raise TaxalinkError(f"{path}: '{kind}' is not a list of regular expressions.") from None
