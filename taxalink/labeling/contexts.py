"""The words around a wording's uses, as features."""

from collections.abc import Iterable, Sequence
from typing import Any


def context_of(keys: Sequence[str], start: int, stop: int) -> list[str]:
    """The tokens around one use of a wording, as features."""
    around = (
        keys[at] if 0 <= at < len(keys) else "" for at in (start - 2, start - 1, stop, stop + 1)
    )
    a, b, c, d = ("0" if token.isdigit() else token for token in around)
    return [f"{b} _", f"{a} {b} _", f"_ {c}", f"_ {c} {d}", f"{b} _ {c}", a, d]


def context_rows(features: Iterable[Iterable[str]]) -> Any:
    """A sparse row for each wording, from the features of all its uses."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    return TfidfVectorizer(analyzer=list, sublinear_tf=True).fit_transform(features)
