"""Fuzzy matching of names: by edit distance, stem, sound, prefix and trigrams."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING, TypeVar

from rapidfuzz import process
from rapidfuzz.distance import OSA, Indel, Prefix

from taxalink.core.grammar import Grammar
from taxalink.kb import Store
from taxalink.kb.store import per_kb
from taxalink.support.memo import memoized
from taxalink.support.threads import cached_property, fork_safe_lock

if TYPE_CHECKING:
    from taxalink.lexicon.trigrams import TrigramIndex

T = TypeVar("T")

# Thresholds of edit similarity.
COGNATE = 0.65  # the least for a name in another language, by insertions and deletions
LOOSE = 0.75  # the least for a candidate, or for the first word of a name
SIMILAR = 0.8  # the least for a fuzzy match
CLOSE = 0.85  # the least for correcting a word inside a mention
VERY_CLOSE = 0.9  # above this, no other name is looked for
SAME_VIRUS = 0.88  # above this, an unknown "-virus" takes a known one's code
SAME_EPITHET, SAME_RARE_EPITHET = 0.92, 0.9  # the least, by Jaro-Winkler
_SHORT_WORD = 0.6  # the least for a first word of three letters
_FIRST_WORDS = 12  # how many corrections of the first word are followed up
_ROOT = 6  # letters
_IMPORTING = fork_safe_lock()  # a fork that caught a thread importing would leave the child waiting


def nearest(
    key: str, choices: Sequence[str], limit: int | None, cutoff: float = SIMILAR
) -> list[tuple[str, float]]:
    """Return the choices most like the key, with their edit similarity."""
    # rapidfuzz rounds its cutoff, and would drop one edit in five letters at exactly 0.8.
    found = process.extract(
        key, choices, scorer=OSA.normalized_similarity, score_cutoff=cutoff - 1e-6, limit=limit
    )
    return [(choice, similarity) for choice, similarity, _ in found if choice]


def within(word: str, choices: Sequence[str], edits: int) -> list[tuple[str, int]]:
    """Return the nearest few choices within `edits` edits, each with its edit distance."""
    found = process.extract(word, choices, scorer=OSA.distance, score_cutoff=edits)
    return [(choice, int(distance)) for choice, distance, _ in found]


def edits_allowed(word: str) -> int:
    return 0 if len(word) < 5 else 1 if len(word) < 7 else 2


def similar_keys(kb: Store, key: str, limit: int) -> list[tuple[str, float]]:
    """Return the keys nearest to this one among all the KB's, which may be millions."""
    return nearest(key, sorted(set(_neighbours(kb, key))), limit)


def _neighbours(kb: Store, key: str) -> Iterator[str]:
    """Yield the keys worth comparing: those whose first word is much like the query's."""
    first, *rest = key.split() or [""]
    starts = _similar_first_words(kb, first).copy()
    if not rest:
        yield from starts
        starts = []
    elif kb.named(first + rest[0]) or kb.continues(first + rest[0]):  # a space too many
        yield first + rest[0]
        starts.append(first + rest[0])
    if not kb.continues(first):  # a space too few, or a letter in its place
        starts += [first[:n] for n in range(3, min(len(first), 40)) if kb.continues(first[:n])]
    for word in starts:
        yield from kb.index.keys_after(word, len(key) + 4, len(key) - 4)


@per_kb
def _similar_first_words(kb: Store, first: str) -> list[str]:
    words = [w for n in range(len(first) - 2, len(first) + 3) for w in kb.index.first_words(n)]
    cutoff = LOOSE if len(first) > 3 else _SHORT_WORD
    near = (word for word, _ in nearest(first, words, None, cutoff))
    return list(islice((w for w in near if kb.named(w) or kb.continues(w)), _FIRST_WORDS))


class FuzzyIndex:
    """An in-memory index of a few thousand keys. Each table is built on first use."""

    def __init__(self, keys: Iterable[str], grammar: Grammar) -> None:
        self.keys, self._grammar = list(keys), grammar
        self._of_like_length = lru_cache(200)(self._near_length)
        self._in_reach = memoized(self._of_sound_and_length)

    def by_stem(self, key: str) -> list[str]:
        return self._stems.get(self._grammar.stem(key), [])

    def by_sound(self, key: str) -> list[str]:
        return (
            self._sounds.get(self._grammar.sound(key).replace(" ", ""), []) if len(key) > 4 else []
        )

    def by_edits(self, key: str) -> list[tuple[str, float]]:
        if len(key) > 4:
            return nearest(key, self._of_like_length(len(key)), limit=4, cutoff=LOOSE)
        # One edit turns a short word into another, so only reordered letters match: "VCH".
        return [
            (k, SIMILAR)
            for k in self._lengths.get(len(key), ())
            if sorted(k) == sorted(key) and k[2:]
        ]

    def by_likeness(self, key: str) -> list[tuple[str, float]]:
        """Return the keys that sound most like this one, best first, with their similarity."""
        sound = self._grammar.sound(key).replace(" ", "")
        found = process.extract(
            sound, self._sounds.keys(), scorer=Indel.normalized_similarity, score_cutoff=COGNATE
        )
        return [(self._sounds[other][0], share) for other, share, _ in found if len(key) > 3]

    def within(self, word: str, edits: int) -> list[tuple[str, int]]:
        """Return the keys within `edits` edits. For speed, they must share the first sound."""
        return within(word, self._in_reach((self._first_sound(word), len(word), edits)), edits)

    def by_root(self, word: str) -> list[tuple[str, float]]:
        """Return the one-word key that best shares the word's prefix, and the fraction shared."""
        alike = self._roots.get(word[:_ROOT], []) if len(word) > _ROOT else []
        shares = [(key, Prefix.similarity(key, word) / len(key)) for key in alike if " " not in key]
        return sorted(shares, key=lambda pair: (-pair[1], pair[0]))[:1]

    def by_last_word(self, word: str) -> list[str]:
        """Return the two-word names that end in this word, such as species with one epithet."""
        return self._last_words.get(word, [])

    def by_ngrams(self, key: str) -> list[tuple[str, float]]:
        """Return the nearest keys by the TF-IDF cosine of trigrams, which ignores word order."""
        return self._trigrams.nearest(key) if self.keys else []

    def _first_sound(self, key: str) -> str:
        return self._grammar.sound(key[:3])[:1]

    def _of_sound_and_length(self, asked: tuple[str, int, int]) -> list[str]:
        sound, length, edits = asked
        return [key for key in self._first_sounds.get(sound, ()) if abs(len(key) - length) <= edits]

    def _near_length(self, length: int) -> list[str]:
        lengths = range(length * 3 // 4, length * 4 // 3 + 1)
        return [key for near in lengths for key in self._lengths.get(near, ())]

    def _grouped(self, by: Callable[[str], T]) -> dict[T, list[str]]:
        groups: dict[T, list[str]] = {}
        for key in self.keys:
            groups.setdefault(by(key), []).append(key)
        return groups

    @cached_property
    def _stems(self) -> dict[str, list[str]]:
        return self._grouped(self._grammar.stem)

    @cached_property
    def _roots(self) -> dict[str, list[str]]:
        return self._grouped(lambda key: key[:_ROOT])

    @cached_property
    def _lengths(self) -> dict[int, list[str]]:
        return self._grouped(len)

    @cached_property
    def _first_sounds(self) -> dict[str, list[str]]:
        return self._grouped(self._first_sound)

    @cached_property
    def _last_words(self) -> dict[str, list[str]]:
        return self._grouped(lambda key: key.partition(" ")[2])

    @cached_property
    def _sounds(self) -> dict[str, list[str]]:
        sounds = (
            self._grammar.sound("\n".join(self.keys)).replace(" ", "").split("\n")
        )  # all at once
        return self._grouped(dict(zip(self.keys, sounds, strict=False)).__getitem__)

    @cached_property
    def _trigrams(self) -> "TrigramIndex":
        with _IMPORTING:  # late, since a short run seldom needs NumPy
            from taxalink.lexicon.trigrams import TrigramIndex

        return TrigramIndex(self.keys)
