"""What the pipeline needs to know of a language."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from taxalink.core.grammar import Grammar
from taxalink.core.phrase import Phrase
from taxalink.files import read_settings, require

Cues = Mapping[str, Phrase]
"""Phrases by kind. A kind that the language lacks matches nothing."""


class Language:
    """A folder, named by the language's code, and the labeling functions that are built into it.

    The folder may hold `grammar.toml`, `cues.toml`, `weights.json` and `lexicon/`.
    """

    def __init__(self, folder: Path | str, functions: Iterable[Any] = ()) -> None:
        self.folder = require(Path(folder)).resolve()
        self.code = self.folder.name
        self.grammar = Grammar(self.folder)
        self.functions = tuple(functions)
        cues = read_settings(
            self.folder / "cues.toml", {"names": {}, "assertion": {}, "impact": {}}
        )
        self.name_cues = _compiled(cues["names"])
        self.assertion_cues = _compiled(cues["assertion"])
        self.impact_cues = _compiled(cues["impact"])
        self.weights_file = self.folder / "weights.json"
        stored = self.weights_file.read_bytes() if self.weights_file.exists() else "{}"
        self.weights: dict[str, float] = json.loads(stored)
        """By function, the probability that its vote is right."""

    def __repr__(self) -> str:
        return f"<Language {self.code}>"


class _Cues(dict[str, Phrase]):
    def __missing__(self, kind: str) -> Phrase:
        return _NOTHING


_NOTHING = Phrase("(?!)")


def _compiled(cues: Mapping[str, list[str] | str]) -> Cues:
    listed = {kind: [given] if isinstance(given, str) else given for kind, given in cues.items()}
    return _Cues({kind: Phrase(*phrases) for kind, phrases in listed.items() if phrases})
