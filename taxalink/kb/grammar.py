"""A language's rules for the forms of a name, from its `grammar.toml`."""

import re
import tomllib
from itertools import product
from pathlib import Path

from taxalink.corpus.tokens import name_key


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
        self._connectors: list[str] = rules["connectors"]
        self._ordinary_zipf: float = rules["ordinary_zipf"]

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
        agreeing = next((i for i, w in enumerate(rest) if w in self._connectors or i > 2), None)
        choices = [
            _rewrites(head, self._plural) or [head],
            *([word, *_rewrites(word, self._plural)] for word in rest[:agreeing]),
        ]
        tail = rest[len(choices) - 1 :]
        return [key, *sorted({" ".join([*words, *tail]) for words in product(*choices)} - {key})]

    def frequency(self, word: str) -> float:
        """How common the word is in everyday use, on the Zipf scale."""
        from wordfreq import zipf_frequency

        return float(zipf_frequency(word, self.language))

    def is_ordinary(self, text: str) -> bool:
        """Whether a name is so common a word that a note may well mean something else by it."""
        return text.isalpha() and self.frequency(text) >= self._ordinary_zipf


def _rewrites(word: str, rules: list[list[str]]) -> list[str]:
    return [re.sub(ending, new, word) for ending, new in rules if re.search(ending, word)]


SPANISH = Grammar(Path(__file__).parent / "data" / "es")
