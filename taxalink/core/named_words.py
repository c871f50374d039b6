"""The `[words]` of a file of cues: named patterns that other patterns use, as in `<article>`."""

import re
from collections.abc import Iterable, Mapping, Sequence
from graphlib import TopologicalSorter

_REFERENCE = re.compile(r"<([a-z_]+)>")


class NamedWords:
    def __init__(self, patterns: Mapping[str, str] | None = None) -> None:
        self._patterns = dict(patterns or {})

    def define(self, name: str, cues: Iterable[str] | str) -> None:
        """Define a name. Its cues may use the names that are defined so far."""
        self._patterns[name] = f"(?:{self.expanded(cues)})"

    def define_all(self, words: Mapping[str, Sequence[str]]) -> None:
        """Define names that may use one another, in any order. A cycle raises `CycleError`."""
        used = {name: _REFERENCE.findall("|".join(cues)) for name, cues in words.items()}
        for name in TopologicalSorter(used).static_order():
            self.define(name, words[name])

    def expanded(self, cues: Iterable[str] | str) -> str:
        """Return one pattern for these alternatives. An unknown name raises `KeyError`."""
        joined = cues if isinstance(cues, str) else "|".join(cues)
        return _REFERENCE.sub(lambda name: self._patterns[name[1]], joined)
