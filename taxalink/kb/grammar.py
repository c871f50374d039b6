"""A language's rules for the forms of a name, from its `grammar.toml`."""

import re
import tomllib
from functools import lru_cache
from itertools import product
from math import log10
from pathlib import Path

from taxalink.corpus.tokens import name_key
from taxalink.threads import cached_property

_LONGEST_WORD = 40


class Grammar:
    def __init__(self, folder: Path) -> None:
        rules = tomllib.loads((folder / "grammar.toml").read_text("utf-8"))
        self.folder = folder
        self.language = folder.name
        self.virus_of: str = rules["virus_of"]
        self.unspecified: str = rules["unspecified"]
        self._gender_mark: str = rules["gender_mark"]
        self._feminine: list[list[str]] = rules["feminine"]
        self._plural: list[list[str]] = rules["plural"]
        self.connectors: list[str] = rules["connectors"]
        self._ordinary_zipf: float = rules["ordinary_zipf"]
        self.conjunctions = frozenset(rules["conjunctions"])
        self.abbreviations = frozenset(rules["abbreviations"])
        self.units = frozenset(rules["units"])
        self.vowel_words = {vowel: re.compile(rest) for vowel, rest in rules["vowel_words"].items()}
        self.type_words: list[str] = rules["type_words"]
        self._sounds = [(re.compile(old), new) for old, new in rules["sounds"]]
        self._prefix = re.compile(f"^(?:{'|'.join(rules['prefixes'])})")
        self._stems: list[list[str]] = rules["stems"]
        self._unusual_zipf: float = rules["unusual_zipf"]
        self._accents: dict[str, str] = rules["accents"]
        self.bare_frequency = lru_cache(100_000)(self._bare_frequency)
        self._jargon, self._drug = (
            re.compile(f"(?:{'|'.join(rules[endings])})(?:e?s)?$")
            for endings in ("jargon_endings", "drug_endings")
        )

    def genders(self, text: str) -> list[str]:
        """'tío/a paterno/a' gives 'tío paterno' and 'tía paterna'."""
        marked = re.compile(rf"(\w+){re.escape(self._gender_mark)}\b")
        if not marked.search(text):
            return [text]
        feminine = marked.sub(lambda word: _rewrites(word[1], self._feminine)[0], text)
        return [marked.sub(r"\1", text), feminine]

    def keys(self, text: str) -> list[str]:
        """The folded forms that find a name: its own, then its plurals."""
        key = name_key(text)
        if any(map(str.isupper, text.split()[0][1:])) or len(key) < 3:  # acronyms do not inflect
            return [key]
        head, *rest = key.split()
        # The head takes the plural, with or without the few words that may agree with it.
        agreeing = next((i for i, w in enumerate(rest) if w in self.connectors or i > 2), None)
        choices = [
            _rewrites(head, self._plural) or [head],
            *([word, *_rewrites(word, self._plural)] for word in rest[:agreeing]),
        ]
        tail = rest[len(choices) - 1 :]
        return [key, *sorted({" ".join([*words, *tail]) for words in product(*choices)} - {key})]

    def stem(self, key: str) -> str:
        """What a name shares with its plurals and other genders."""
        words = (word for word in key.split() if word not in self.connectors or len(word) == 1)
        return " ".join([(_rewrites(word, self._stems) or [word])[0] for word in words])

    def without_prefix(self, word: str) -> str:
        return self._prefix.sub("", word)

    def sound(self, key: str) -> str:
        """What a Latin name shares with its spellings by ear."""
        for old, new in self._sounds:
            key = old.sub(new, key)
        return key

    def frequency(self, word: str) -> float:
        """How common the word is in everyday use, on the Zipf scale."""
        share = self._frequencies.get(word.casefold())
        return 9 + log10(share) if share else 0.0

    def _bare_frequency(self, word: str) -> float:
        """As `frequency`, of the commonest word that this one is if an accent was left out."""
        word = word.casefold()
        accented = (
            word[:at] + self._accents[letter] + word[at + 1 :]
            for at, letter in enumerate(word[:_LONGEST_WORD])
            if letter in self._accents
        )
        return max(map(self.frequency, (word, *accented)))

    @cached_property
    def _frequencies(self) -> dict[str, float]:
        from wordfreq import get_frequency_dict

        return get_frequency_dict(self.language)

    def is_unusual(self, word: str) -> bool:
        """Whether a word is neither everyday language nor, by its ending, medical jargon."""
        rare = word.isalpha() and self.frequency(word) < self._unusual_zipf
        return rare and not self.is_jargon(word)

    def is_jargon(self, word: str) -> bool:
        return bool(self._jargon.search(name_key(word))) or self.is_drug(word)

    def is_drug(self, word: str) -> bool:
        """By its ending alone."""
        return bool(self._drug.search(name_key(word)))

    def is_ordinary(self, text: str) -> bool:
        """Whether a name is so common a word that a note may well mean something else by it."""
        frequency = max(self.frequency(text + plural) for plural in ("", "s", "es"))
        return frequency >= (1 if self.is_jargon(text) else self._ordinary_zipf) and text.isalpha()


def _rewrites(word: str, rules: list[list[str]]) -> list[str]:
    return [re.sub(ending, new, word) for ending, new in rules if re.search(ending, word)]


SPANISH = Grammar(Path(__file__).parent / "data" / "es")
