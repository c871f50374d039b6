"""Lists whose members share words: "Toxocara canis y cati", "virus B y C de la hepatitis"."""

from collections.abc import Callable, Iterable, Sequence

from taxalink.core import Code
from taxalink.core.grammar import Grammar
from taxalink.kb import Store
from taxalink.lexicon.misspellings import organisms
from taxalink.lexicon.patterns import viruses_of


def joins(grammar: Grammar, key: str) -> bool:
    """Return whether a token stands between two members that may share words."""
    return key in grammar.conjunctions or key in ",/"


def list_marks(grammar: Grammar) -> frozenset[str]:
    """Return the tokens that stand between the members of any list."""
    return grammar.conjunctions.union(",;/")


def list_members(
    kb: Store, keys: Sequence[str], known: Callable[[str], Iterable[Code]] = lambda key: ()
) -> list[Code]:
    """Return the code of each list member in these folded tokens, or [] unless all are names.

    A member may borrow the first member's leading words and the last one's trailing words.
    `known` gives meanings that take precedence over the KB's.
    """
    parts: list[list[str]] = [[]]
    for key in keys:
        if joins(kb.grammar, key):
            parts.append([])
        elif key.isalnum():
            parts[-1].append(key)
    parts = [words for words in parts if words]

    def code(words: list[str]) -> Code | None:
        first, last = parts[0], parts[-1]
        beginnings = [first[:n] for n in range(len(first))[::-1]] if words is not first else [[]]
        endings = [last[n:] for n in range(1, len(last) + 1)] if words is not last else [[]]
        for key in (" ".join(b + words + e) for b in beginnings for e in endings):
            names = organisms(kb, key) or viruses_of(kb, key)
            for found in (*known(key), *(n.code for n in names if n.in_lexicon or " " in key)):
                return found
        return None

    codes = list(map(code, parts)) if len(parts) > 1 else []
    return [found for found in codes if found] if all(codes) else []


def with_head(kb: Store, head: str, word: str) -> Code | None:
    """Return the code of a one-word member joined to the list's head: "ganado" + "porcino"."""
    return next((name.code for name in organisms(kb, f"{head} {word}")), None)
