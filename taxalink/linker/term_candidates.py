"""The concepts of a terminology that a mention may mean, by the words of their names.

Two words count as alike if they are spelt alike, or if the terminology's own synonyms often put
one for the other, as "renal" for "kidney".
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from heapq import nlargest
from itertools import combinations
from math import log, log1p
from typing import NamedTuple

from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA, Indel, Prefix

from taxalink.core import Code
from taxalink.kb.terms import Scope, TermName, stems, term_key

Evidence = dict[str, float]

_LONGEST_MENTION = 12  # words
_MOST_NAMES = 60  # that are compared with a mention in full
_MOST_POSTINGS = 5000  # of a word. A commoner one brings in only its shortest names.
_MOST_PAIRED = 12  # names of a concept, from whose pairs alike words are learned
_LEAST_LIKENESS, _SHORTEST_PREFIX = 0.65, 4
_LINKS = frozenset(stems("of the de del la el").split())
_AS_GENERIC = 0.8
_HALF_ALIKE = 3  # so many concepts must swap two words for them to be half alike


class _Entry(NamedTuple):
    words: tuple[str, ...]
    code: Code
    scope: Scope


class WordIndex:
    """Some names, indexed by the stems of their words."""

    def __init__(self, names: Iterable[TermName], generic: Iterable[str] = ()) -> None:
        """Index the names. The `generic` ones, such as "disease", narrow no other name."""
        entries = (
            _Entry(tuple(stems(term_key(name.text)).split()), name.code, name.scope)
            for name in names
            if name.code
        )
        self._entries = sorted(dict.fromkeys(entries), key=lambda entry: len(entry.words))
        self._postings = defaultdict[str, list[int]](list)
        by_code = defaultdict[Code, list[tuple[str, ...]]](list)
        for at, entry in enumerate(self._entries):
            by_code[entry.code].append(entry.words)
            for word in set(entry.words):
                self._postings[word].append(at)
        self._words = list(self._postings)
        self._synonyms = {code: len(own) for code, own in by_code.items()}
        self._swaps = _swaps(by_code.values())
        self._generic = {word for text in generic for word in stems(term_key(text)).split()}
        self._generic |= {
            other
            for word in self._generic
            for other, likeness in self._swaps.get(word, {}).items()
            if likeness >= _AS_GENERIC
        }
        self._alike = lru_cache(50_000)(self._find_alike)

    def candidates(
        self, text: str, also: Iterable[Code] = (), *, hidden: bool = False
    ) -> dict[Code, Evidence]:
        """Return the concepts with names like a text, and the evidence of each one's best name.

        With `hidden`, the names that are the text itself are passed over.
        """
        words = tuple(stems(term_key(text)).split()[:_LONGEST_MENTION])
        found: dict[Code, Evidence] = {}
        for entry in self._nearest(words):
            if not (hidden and entry.words == words):
                evidence, best = self._compare(words, entry), found.get(entry.code)
                if not best or _merit(evidence) > _merit(best):
                    found[entry.code] = evidence
        for code in also:
            found.setdefault(code, {})
        for code, evidence in found.items():
            evidence["has_many_names"] = log1p(self._synonyms.get(code, 0)) / 3
        return found

    def _nearest(self, words: tuple[str, ...]) -> list[_Entry]:
        shared = defaultdict[int, float](float)
        for word in dict.fromkeys(words):
            best: dict[int, float] = {}
            for other, likeness in sorted(self._alike(word).items(), key=lambda pair: pair[1]):
                best |= dict.fromkeys(self._postings[other][:_MOST_POSTINGS], likeness)
            weight = self._weight(word)
            for at, likeness in best.items():
                shared[at] += weight * likeness
        entries, size = self._entries, len(words)
        top = nlargest(
            _MOST_NAMES, shared, key=lambda n: shared[n] / (size + len(entries[n].words))
        )
        return [entries[at] for at in top]

    def _compare(self, words: tuple[str, ...], entry: _Entry) -> Evidence:
        table = [[self._alike(word).get(other, 0.0) for other in entry.words] for word in words]
        mention = self._covered(words, map(max, table))
        best = list(map(max, zip(*table, strict=True)))
        name = self._covered(entry.words, best)
        pairs = zip(entry.words, best, strict=True)
        added = [1 - each for word, each in pairs if len(word) > 2 and word not in self._generic]
        marks = [{word for word in each if len(word) < 2} for each in (words, entry.words)]
        return {
            "similar": 2 * mention * name / (mention + name or 1),
            "mention_covered": mention,
            "name_covered": name,
            "says_more": max(added, default=1.0),  # "renal carcinoma" for "renal damage"
            "spelt_alike": fuzz.token_sort_ratio(" ".join(words), " ".join(entry.words)) / 100,
            "same_words": _content(words) == _content(entry.words)
            or "".join(words) == "".join(entry.words),
            "preferred_name": entry.scope == Scope.PREFERRED,
            "loose_synonym": not entry.scope.implies_concept,
            "other_type": bool(marks[1] - marks[0] - {"s"}),  # "hepatitis B" for "hepatitis"
        }

    def _covered(self, words: tuple[str, ...], likenesses: Iterable[float]) -> float:
        weights = list(map(self._weight, words))
        return sum(w * each for w, each in zip(weights, likenesses, strict=True)) / sum(weights)

    def _weight(self, word: str) -> float:
        """Return a word's inverse document frequency."""
        return log(1 + len(self._entries) / (1 + len(self._postings.get(word, ()))))

    def _find_alike(self, word: str) -> dict[str, float]:
        scorer, alike = Indel.normalized_similarity, dict(self._swaps.get(word, {}))
        near = process.extract(
            word, self._words, scorer=scorer, score_cutoff=_LEAST_LIKENESS, limit=30
        )
        for other, likeness, _ in near:
            shared = Prefix.similarity(word, other)
            is_a_slip = len(word) > 5 and OSA.distance(word, other) == 1
            is_derived = shared >= max(_SHORTEST_PREFIX, min(len(word), len(other)) - 2)
            if word == other or (word.isalpha() and (is_a_slip or is_derived)):
                alike[other] = max(likeness, alike.get(other, 0.0))
        return alike


def _content(words: Iterable[str]) -> set[str]:
    return set(words) - _LINKS


def _merit(evidence: Evidence) -> float:
    return evidence["similar"] - evidence["says_more"] / 4


def _swaps(concepts: Iterable[list[tuple[str, ...]]]) -> Mapping[str, Mapping[str, float]]:
    """Return, for each word, the words that synonyms put in its place, and how alike they are."""
    counts = Counter(pair for names in concepts for pair in set(_swapped(names)))
    swaps = defaultdict[str, dict[str, float]](dict)
    for (one, other), count in sorted(counts.items()):
        if count > 1:
            swaps[one][other] = swaps[other][one] = 0.9 * count / (count + _HALF_ALIKE)
    return swaps


def _swapped(names: list[tuple[str, ...]]) -> Iterator[tuple[str, ...]]:
    sets = [_content(name) for name in names[:_MOST_PAIRED] if name[1:]]
    for one, other in combinations(sets, 2):
        if len(one) == len(other) and len(differ := one ^ other) == 2:
            yield tuple(sorted(differ))
