"""What the pipeline needs to know of a language."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from taxalink.core.context_rules import SHARED_RULES, ContextRules
from taxalink.core.cues import SHARED_CUES, CueTable
from taxalink.core.grammar import Grammar
from taxalink.core.other_senses import Sense, read_senses
from taxalink.support.errors import TaxalinkError
from taxalink.support.files import read_text, require
from taxalink.support.threads import cached_property

_PACKAGE = Path(__file__).resolve().parents[1]


class Language:
    """A folder, named by the language's code, and the labeling functions that are built into it.

    The folder may hold `grammar.toml`, `cues.toml`, `other_senses.tsv`, `context.toml`,
    `weights.json` and `lexicon/`. With a `base`, all but the grammar add to that language's.
    """

    has_pack = True

    def __init__(
        self, folder: Path | str, functions: Iterable[Any] = (), base: "Language | None" = None
    ) -> None:
        self.folder = require(Path(folder)).resolve()
        self.code = self.folder.name
        self.grammar = Grammar(self.folder)
        self.functions = tuple(functions)
        self.bases: tuple[Language, ...] = (base, *base.bases) if base else ()
        """The languages that this one builds on, nearest first."""
        self.lenders = self.bases
        """The languages whose names this one borrows."""
        self.weights: dict[str, float] = {}
        for path in filter(Path.exists, reversed(self._paths("weights.json"))):
            self.weights |= read_weights(path)
        self._checked = not self.folder.is_relative_to(_PACKAGE)  # tests check the bundled ones
        if self._checked:
            self.cues.check()
            _ = self.context  # so that a wrong rule is refused before any note is read

    @cached_property
    def cues(self) -> CueTable:
        return CueTable(self._paths("cues.toml"))

    @cached_property
    def other_senses(self) -> dict[str, list[Sense]]:
        return read_senses(self._paths("other_senses.tsv"))

    @cached_property
    def context(self) -> ContextRules:
        own = reversed(self._paths("context.toml"))
        return ContextRules(SHARED_RULES, *own, checked=self._checked)

    @property
    def files(self) -> list[Path]:
        """The files that its rules come from, apart from the lexicon."""
        folders = (language.folder for language in (self, *self.bases))
        return [
            SHARED_CUES,
            SHARED_RULES,
            *(path for folder in folders for path in folder.glob("*.*")),
        ]

    def _paths(self, name: str) -> list[Path]:
        return [language.folder / name for language in (self, *self.bases)]

    def __repr__(self) -> str:
        return f"<Language {self.code}>"


def read_weights(path: Path) -> dict[str, float]:
    """Read, for each labeling function, the probability that its vote is right."""
    try:
        stored = json.loads(read_text(path).removeprefix("\ufeff"))
        return {name: float(weight) for name, weight in stored.items()}
    except (ValueError, TypeError, AttributeError):
        raise TaxalinkError(f"{path}: not a JSON object of numbers by function.") from None
