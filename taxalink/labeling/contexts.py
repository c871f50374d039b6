"""Collecting the contexts in which notes use a surface form, and turning them into features."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

_MOST_USES = 30


@dataclass(slots=True)
class Uses:
    """The contexts of the first uses of one surface form."""

    contexts: list[Sequence[str]] = field(default_factory=list)
    """For each use, the keys of the two tokens before it and of the two after it."""

    def add_context(self, keys: Sequence[str], start: int, stop: int) -> bool:
        """Record the use at `keys[start:stop]` if there is room, and return whether there was."""
        if has_room := len(self.contexts) < _MOST_USES:
            before, after = ("", "", *keys[max(0, start - 2) : start]), keys[stop : stop + 2]
            self.contexts.append((*before[-2:], *after, "", "")[:4])
        return has_room

    def features(self) -> Iterator[str]:
        """Yield the neighbouring words and pairs of words, with "0" for any number."""
        for context in self.contexts:
            a, b, c, d = ["0" if key.isdigit() else key for key in context]
            yield from (f"{b} _", f"{a} {b} _", f"_ {c}", f"_ {c} {d}", f"{b} _ {c}", a, d)


def tfidf_rows(features: Iterable[Iterable[str]]) -> Any:
    """Return a sparse TF-IDF matrix with a row for each list of features."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    return TfidfVectorizer(analyzer=list, sublinear_tf=True).fit_transform(features)
