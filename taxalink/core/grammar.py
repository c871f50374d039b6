"""A language's rules for the forms of a name, from its `grammar.toml`."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import product
from pathlib import Path
from typing import Any

from taxalink.core import zipf
from taxalink.core.tokens import name_key
from taxalink.core.word_lists import has_word_list, word_list
from taxalink.support.errors import TaxalinkError
from taxalink.support.files import read_settings
from taxalink.support.threads import cached_property

_DEFAULTS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
_REWRITES = ("feminine", "plural", "stems", "sounds")
_ACCENTS_TRIED = 40  # letters of a word at which a missing accent is looked for


class Grammar:
    def __init__(self, folder: Path, **settings: Any) -> None:
        """Read the folder's rules, with defaults for missing ones. `settings` override them."""
        rules = _checked(folder / "grammar.toml") | settings
        self.virus_of: str = rules["virus_of"]
        self.virus_after: str = rules["virus_after"]
        self.latin_spelling = re.compile(any_of(rules["latin_spellings"]))
        self.unspecified: str = rules["unspecified"]
        self.connectors: list[str] = rules["connectors"]
        self.conjunctions = frozenset(rules["conjunctions"])
        self.abbreviations = frozenset(rules["abbreviations"])
        self.titles = frozenset(rules["titles"])
        self.units = frozenset(rules["units"])
        self.months: list[list[str]] = [names.split() for names in rules["months"]]
        self.date_words: list[str] = rules["date_words"]
        self.one_letter_words = frozenset(rules["one_letter_words"])
        self.vowel_words = {vowel: re.compile(rest) for vowel, rest in rules["vowel_words"].items()}
        self.type_words: list[str] = rules["type_words"]
        self.initials: dict[str, str] = rules["initials"]
        self.distinct_letters = frozenset(rules["distinct_letters"])
        self.stressed_end = re.compile(f"{any_of(rules['stressed_endings'])}$")
        self._accents: dict[str, str] = rules["accents"]
        accented = "".join(sorted(set("".join(self._accents.values())) - self.distinct_letters))
        self.accented = re.compile(f"[{accented}{accented.upper()}\u0301]")
        self._word_lists: list[str] = rules["frequencies"].split()
        self._gender_mark: str = rules["gender_mark"]
        self._feminine, self._plural, self._stems, self._sounds = (
            [(re.compile(old), new) for old, new in rules[name]] for name in _REWRITES
        )
        self._irregular: dict[str, str] = rules["irregular_plurals"]
        self._singulars = {p: word for word, each in self._irregular.items() for p in each.split()}
        self._head_is_last: bool = rules["head"] == "last"
        self._plural_endings = ["", *rules["plural_endings"]]
        self._prefix = re.compile(f"^{any_of(rules['prefixes'])}")
        self._jargon, self._drug, self._disease = (
            re.compile(f"{any_of(rules[endings])}{any_of(self._plural_endings)}$")
            for endings in ("jargon_endings", "drug_endings", "disease_endings")
        )
        self.sound = lru_cache(20_000)(self._sound)
        self.bare_frequency = lru_cache(100_000)(self._bare_frequency)

    def genders(self, text: str) -> list[str]:
        """Expand gender marks: 'tío/a paterno/a' gives 'tío paterno' and 'tía paterna'."""
        marked = re.compile(rf"(\w+){re.escape(self._gender_mark)}\b")
        if not marked.search(text):
            return [text]
        feminine = marked.sub(lambda word: _rewrites(word[1], self._feminine)[0], text)
        return [marked.sub(r"\1", text), feminine]

    def keys(self, text: str) -> list[str]:
        """Return the folded forms that find a name: its own, then its plurals."""
        key = name_key(text)
        if len(key) < 3:
            return [key]
        inflect = self._with_last_head if self._head_is_last else self._with_first_head
        return [key, *sorted(inflect(text, key.split()) - {key})]

    def plurals(self, word: str) -> list[str]:
        if word in self._irregular:
            return self._irregular[word].split()
        return _rewrites(word, self._plural)

    def _with_first_head(self, text: str, words: list[str]) -> set[str]:
        """Return the plurals of the first word, with or without the few that may agree with it."""
        if _is_acronym(text.split()[0]):
            return set()
        head, *rest = words
        agreeing = next((i for i, w in enumerate(rest) if w in self.connectors or i > 2), None)
        choices = [
            self.plurals(head) or [head],
            *([word, *self.plurals(word)] for word in rest[:agreeing]),
        ]
        tail = rest[len(choices) - 1 :]
        return {" ".join([*chosen, *tail]) for chosen in product(*choices)}

    def _with_last_head(self, text: str, words: list[str]) -> set[str]:
        """Return the plurals of the last word, or of that before a connector: "mothers in law"."""
        inner = range(1, len(words) - 1)
        at = next((i for i in inner if words[i] in self.connectors), len(words)) - 1
        head = words[at]
        acronyms = map(name_key, filter(_is_acronym, re.split("[ -]", text)))
        if len(head) < 2 or head in acronyms:
            return set()
        return {" ".join([*words[:at], plural, *words[at + 1 :]]) for plural in self.plurals(head)}

    def stem(self, key: str) -> str:
        """Return the stem that a name shares with its plurals and other genders."""
        words = (word for word in key.split() if word not in self.connectors or len(word) == 1)
        singulars = (self._singulars.get(word, word) for word in words)
        return " ".join([(_rewrites(word, self._stems) or [word])[0] for word in singulars])

    def without_prefix(self, word: str) -> str:
        return self._prefix.sub("", word)

    def _sound(self, key: str) -> str:
        """Return a phonetic key, which a Latin name shares with its spellings by ear."""
        for old, new in self._sounds:
            key = old.sub(new, key)
        return key

    def frequency(self, word: str) -> float:
        """Return how common the word is in everyday use, on the Zipf scale."""
        word, most = word.casefold(), 0.0
        for listed in self._frequencies:
            if (found := listed.get(word, 0.0)) > most:
                most = found
        return most

    def _bare_frequency(self, word: str) -> float:
        """Return the highest frequency of the word as it is, or with one accent restored."""
        word = word.casefold()
        accented = (
            word[:at] + marked + word[at + 1 :]
            for at, letter in enumerate(word[:_ACCENTS_TRIED])
            for marked in self._accents.get(letter, "")
        )
        return max(map(self.frequency, (word, *accented)))

    @cached_property
    def _frequencies(self) -> list[Mapping[str, float]]:
        return list(map(word_list, self._word_lists))

    def is_unusual(self, word: str) -> bool:
        """Return whether a word is neither everyday language nor, by its ending, medical jargon."""
        rare = word.isalpha() and self.frequency(word) < zipf.UNUSUAL
        return rare and not self.is_jargon(word)

    def is_jargon(self, word: str) -> bool:
        return bool(self._jargon.search(name_key(word))) or self.is_drug(word)

    def is_drug(self, word: str) -> bool:
        """Return whether the word has the ending of a drug's name."""
        return bool(self._drug.search(name_key(word)))

    def is_disease(self, word: str) -> bool:
        """Return whether the word has the ending of a disease's name."""
        return bool(self._disease.search(name_key(word)))

    def is_ordinary(self, text: str) -> bool:
        """Return whether a name is so common a word that a note may mean something else by it."""
        frequency = max(self.frequency(text + plural) for plural in self._plural_endings)
        least = zipf.JARGON_WORD if self.is_jargon(text) else zipf.ORDINARY
        return frequency >= least and text.isalpha()


def _checked(path: Path) -> dict[str, Any]:
    rules = read_settings(path, _DEFAULTS)
    for name, rule in rules.items():
        fits = isinstance(rule, type(_DEFAULTS[name])) and _compiles(rule, name in _REWRITES)
        if not fits or (name == "head" and rule not in ("first", "last")):
            raise TaxalinkError(
                f"{path}: '{name}' has a bad pattern, or is not of the form that taxalink's "
                "core/grammar.toml describes."
            )
    if unknown := [code for code in rules["frequencies"].split() if not has_word_list(code)]:
        raise TaxalinkError(
            f"{path}: wordfreq has no list called {unknown[0]!r}. Set 'frequencies' to the code "
            "of the nearest language that it has, as 'pt', or leave it out."
        )
    return rules


def _compiles(rule: Any, in_pairs: bool) -> bool:
    """Return whether a rule holds valid patterns or, if `in_pairs`, patterns and replacements."""
    listed: Any = (
        rule.values() if isinstance(rule, dict) else [rule] if isinstance(rule, str) else rule
    )
    try:
        for pattern, replacement in listed if in_pairs else ((each, "") for each in listed):
            re.sub(pattern, replacement, "")
    except (TypeError, ValueError, re.error):
        return False
    return not in_pairs or all(isinstance(pair, list) for pair in listed)


def _is_acronym(word: str) -> bool:
    return any(map(str.isupper, word[1:]))


def _rewrites(word: str, rules: list[tuple[re.Pattern[str], str]]) -> list[str]:
    return [ending.sub(new, word) for ending, new in rules if ending.search(word)]


def any_of(patterns: Sequence[str]) -> str:
    """Return a pattern that matches any of these, or nothing if there are none."""
    return f"(?:{'|'.join(patterns)})" if patterns else "(?!)"
