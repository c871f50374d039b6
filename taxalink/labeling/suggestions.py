"""Words that the KB probably lacks: unusual ones, in the places where organisms are named."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from math import log1p
from operator import attrgetter

from taxalink.core import Code, Document, Label, zipf
from taxalink.kb.records import NOT_NAMES
from taxalink.labeling.function_set import FunctionSet
from taxalink.labeling.votes import not_vetoed
from taxalink.matching.note import Note
from taxalink.matching.span import Span
from taxalink.names import Resolver
from taxalink.names.lists import list_marks
from taxalink.progress import progress

_ORGANISM, _CUED, _LISTED = "<organism>", ("<cued>",), ("<listed>",)
# What a place is worth before the notes have shown anything, and in how many occurrences.
_PRIORS: dict[tuple[str, ...], float] = {_CUED: 0.5, _LISTED: 0.4}
_PRIOR_COUNT = 4
_LEAST_FIT = 0.08
_Place = tuple[str, ...]


@dataclass(frozen=True)
class Suggestion:
    name: str
    score: float
    notes: int
    codes: list[Code]
    """Those of the KB's names that are most like it, best first."""
    likely: bool
    """The first is close enough to be offered as its code."""


@dataclass
class _Word:
    spellings: Counter[str] = field(default_factory=Counter)
    places: Counter[tuple[_Place, ...]] = field(default_factory=Counter)
    notes: int = 0


def suggest(
    documents: Sequence[Document],
    kb: Resolver,
    functions: FunctionSet,
    limit: int,
    labels: Collection[Label] | None = None,
) -> list[Suggestion]:
    """Rank words by how often the functions find organisms, or `labels`, in the same contexts."""
    organisms, everything = Counter[_Place](), Counter[_Place]()
    words: dict[str, _Word] = {}
    is_wanted = labels.__contains__ if labels else attrgetter("is_organism")
    for document in progress(documents, "Reading"):
        note, votes = functions.vote(document, kb)
        keys, covered = list(note.keys), {t for h in note.known for t in h.tokens}
        found = {vote.span for vote in not_vetoed(votes) if is_wanted(vote.label)}
        for vote in votes:
            covered.update(vote.span.tokens)
        for span in found:
            keys[span.start : span.stop] = [_ORGANISM] * len(span)
        for span in found:
            organisms.update(places := _places(note, keys, span))
            everything.update(places)
        seen = set()
        for position in note.positions(partial(_may_be_a_name, kb)):
            if position not in covered:
                everything.update(places := _places(note, keys, Span(position, position + 1)))
                word = words.setdefault(keys[position], _Word())
                word.spellings[note.tokens.texts[position]] += 1
                word.places[places] += 1
                word.notes += keys[position] not in seen
                seen.add(keys[position])

    def share(place: _Place) -> float:
        prior = _PRIORS.get(place, 0.0) * _PRIOR_COUNT
        return (organisms[place] + prior) / (everything[place] + _PRIOR_COUNT)

    def fit(word: _Word) -> float:
        total = sum(max(map(share, places)) * count for places, count in word.places.items())
        return total / (word.places.total() + 0.5)

    fits = {key: value for key, word in words.items() if (value := fit(word)) > _LEAST_FIT}
    ranked = sorted(fits, key=lambda key: (-fits[key] * log1p(words[key].notes), key))
    weighed = [_weighed(kb, words[key], fits[key]) for key in ranked[: 5 * limit]]
    return sorted(weighed, key=lambda suggestion: -suggestion.score)[:limit]


def rows(suggestions: Sequence[Suggestion], kb: Resolver) -> Iterator[Sequence[object]]:
    yield "name", "code", "meaning", "notes", "score", "alternatives"
    for s in suggestions:
        others = "; ".join(f"{code} {kb.describe(code)}" for code in s.codes[s.likely :])
        code, meaning = (s.codes[0], kb.describe(s.codes[0])) if s.likely else ("", "")
        yield s.name, code, meaning, s.notes, f"{s.score:.2f}", others


def _may_be_a_name(kb: Resolver, text: str) -> bool:
    return text.isalpha() and 2 < len(text) < 40 and kb.grammar.frequency(text) < zipf.SUGGESTION


def _places(note: Note, keys: list[str], span: Span) -> tuple[_Place, ...]:
    before, after = keys[max(0, span.start - 3) : span.start], keys[span.stop : span.stop + 2]
    places = [("<2", *before[-2:]), ("<3", *before), ("<>", *before[-1:], "_", *after)]
    cues = note.language.name_cues
    if any(note.before(span, cues[cue]) for cue in ("before_a_living_thing", "before_a_microbe")):
        places.append(_CUED)
    for mark, beyond in (before[:-3:-1], after) if len(before) > 1 and len(after) > 1 else ():
        if mark in list_marks(note.grammar) and beyond == _ORGANISM:
            places.append(_LISTED)
    return tuple(places)


def _weighed(kb: Resolver, word: _Word, fit: float) -> Suggestion:
    text = word.spellings.most_common(1)[0][0]
    hits = [hit for hit in kb.search(text, limit=4) if hit.name.kind.name not in NOT_NAMES]
    hits = [hit for hit in hits if hit.match != "linked"]
    # An everyday word that is merely near some name has no code from it.
    hits = [
        hit for hit in hits if hit.match != "fuzzy" or kb.grammar.frequency(text) < zipf.MISSPELLING
    ][:3]
    # NCBI has so many names that a fuzzy match with one is no evidence.
    likely = bool(hits) and (
        hits[0].name.in_lexicon or (hits[0].match != "fuzzy" and kb.grammar.is_unusual(text))
    )
    likeness = hits[0].similarity if likely else 0.0
    oddness = (
        0.3
        if kb.grammar.is_jargon(text)
        else 1.0
        if kb.grammar.frequency(text) < zipf.COMMON
        else 0.6
    )
    score = fit * oddness * (1 + likeness) * log1p(word.notes)
    return Suggestion(text, score, word.notes, [hit.code for hit in hits], likely)
