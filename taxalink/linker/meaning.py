"""Candidates from the names that a multilingual embedder puts nearest to a mention."""

from collections.abc import Callable, Iterator
from typing import NamedTuple
from unicodedata import normalize

from taxalink.core import HOMO_SAPIENS, Code
from taxalink.core.tokens import name_key
from taxalink.kb import Name, Store
from taxalink.kb.records import GENERA, NCBI, SPECIES, USER
from taxalink.kb.store import per_kb
from taxalink.linker import parts
from taxalink.linker.mention_context import LONGEST_MENTION, Candidate, MentionContext

Nearest = Callable[[str, int, frozenset[str]], list[tuple[str, float]]]
"""Returns the n names nearest to a text, with cosines, among the stored and the extra names."""

FEATURES = frozenset(
    {"meant", "meant_real_word", "meant_beside_parts", "meant_foreign", "meant_by_ncbi_alone"}
    | {"close_meaning", "meaning_margin", "meaning_repeated"}
    | {"word_meant", "word_margin", "first_word_meant"}
)
_NEIGHBOURS = 30
_MOST_CODES = 4
_LEAST_MARGIN = 0.02
_CLOSE = 0.7  # as a cosine
_MOST_WORDS = 3  # the most words of a phrase that are looked up separately
_SHORTEST_WORD = 4  # letters


class _Neighbour(NamedTuple):
    cosine: float
    margin: float
    """How far the cosine exceeds that of the last neighbour."""
    by_ncbi: bool


def as_embedded(text: str) -> str:
    return " ".join(normalize("NFC", text[:1000]).lower().split()[:LONGEST_MENTION])


def has_meaning(name: Name) -> bool:
    """Return whether a name is an organism's common name. Latin names are matched by spelling."""
    if name.kind.source == NCBI:
        return bool(name.kind.language)
    latin = name.kind.name in (GENERA, SPECIES)
    return name.names_organism and name.code != HOMO_SAPIENS and not latin


def meanings(context: MentionContext, nearest: Nearest) -> Iterator[Candidate]:
    """Yield codes of names close in meaning to the mention or, with no known part, to its words."""
    refused = context.kb.is_removed(context.key) or context.kb.is_rejected(context.key)
    if refused or context.follows_title or context.may_be_drug_or_surname:
        return
    has_parts = parts.has_parts(context)
    shared = {
        "meant": 1.0,
        "meant_real_word": context.is_real_word,
        "meant_beside_parts": has_parts,
        "meant_foreign": not context.note.language.has_pack,
    }
    for code, features in _near(context, context.mention.text, nearest)[:_MOST_CODES]:
        yield code, shared | features
    if len(context.positions) > 1 and not has_parts:
        words = (context.note.tokens.texts[at] for at in context.positions)
        for number, word in enumerate([w for w in words if len(w) >= _SHORTEST_WORD][:_MOST_WORDS]):
            for code, features in _near(context, word, nearest)[:1]:
                own = {"word_margin": features["meaning_margin"], "first_word_meant": number == 0}
                yield code, {"word_meant": 1.0} | own


def _near(context: MentionContext, text: str, nearest: Nearest) -> list[Candidate]:
    """Return the codes of the names nearest to a text, nearest first."""
    found = nearest(as_embedded(text), _NEIGHBOURS, _users_names(context.kb))
    stem, last = context.grammar.stem, found[-1][1]
    by_code: dict[Code, list[_Neighbour]] = {}
    for name, cosine in found:
        hidden = context.approximate and stem(name_key(name)) == stem(context.key)
        if cosine - last >= _LEAST_MARGIN and not hidden:
            for code, by_ncbi in _codes(context, name)[:1]:
                by_code.setdefault(code, []).append(_Neighbour(cosine, cosine - last, by_ncbi))
    return [(code, _features(neighbours)) for code, neighbours in by_code.items()]


def _features(neighbours: list[_Neighbour]) -> dict[str, float]:
    return {
        "close_meaning": max(0.0, (neighbours[0].cosine - _CLOSE) / (1 - _CLOSE)),
        "meaning_margin": min(1.0, 2 * neighbours[0].margin),
        "meaning_repeated": 1 - 1 / len(neighbours),
        "meant_by_ncbi_alone": all(each.by_ncbi for each in neighbours),
    }


def _codes(context: MentionContext, text: str) -> list[tuple[Code, bool]]:
    """Return an embedded name's current codes, likeliest first, each with whether it is NCBI's."""
    names = _named(context.kb, text)
    own = [(name.code, False) for name in names if name.kind.source == USER]
    annotated = [(code, False) for code, _ in context.gold.codes(name_key(text)).most_common(1)]
    named = [(name.code, not name.in_lexicon) for name in names]
    return [(code, by_ncbi) for code, by_ncbi in own + annotated + named if code.taxids]


@per_kb
def _named(kb: Store, text: str) -> list[Name]:
    found = filter(has_meaning, kb.everywhere.look_up(name_key(text)))
    return [name for name in found if as_embedded(name.text) == text]


@per_kb
def _users_names(kb: Store) -> frozenset[str]:
    return frozenset(
        as_embedded(name.text) for name in kb.everywhere.lexicon(USER) if has_meaning(name)
    )
