"""Finding the sentences in which notes have a name."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from taxalink.core import Document
from taxalink.core.tokens import Tokens, name_key
from taxalink.kb import Store
from taxalink.lexicon.boundaries import vocabulary
from taxalink.lexicon.matching import runs, written_as
from taxalink.support.progress import progress

_CONTEXT = 64  # characters on each side of the name
_MOST_NOTES_READ = 30  # for one name
_WRAPPING_HYPHEN = re.compile(r"[-\u00ad\u2010\u2011][ \t]*[\r\n]\s*")


@dataclass(frozen=True, repr=False)  # reprs end up in logs
class Excerpt:
    """A sentence, or the part of a long one that is around a name."""

    note: str
    before: str
    name: str
    after: str


class Concordance:
    """Finds names in notes by whole tokens, ignoring case and accents, and with their plurals."""

    def __init__(self, documents: Sequence[Document], kb: Store) -> None:
        self._kb = kb
        fold = lru_cache(200_000)(name_key)

        def folded(text: str) -> str:
            versions = {text, _WRAPPING_HYPHEN.sub("", text)}
            return "".join(f" {' '.join(filter(None, map(fold, v.split())))} " for v in versions)

        self._notes = [(note, folded(note.text)) for note in progress(documents, "Indexing")]

    def count(self, name: str) -> int:
        """Return how many notes have the name's words."""
        return sum(1 for _ in self._notes_with(name))

    def excerpts(self, name: str, limit: int) -> list[Excerpt]:
        """Return up to `limit` different sentences that have the name, each from another note.

        Other spellings are given only if no note has this one, since an accent can make another
        word, which the name would not find.
        """
        same: dict[str, Excerpt] = {}
        others: dict[str, Excerpt] = {}
        for note in islice(self._notes_with(name), _MOST_NOTES_READ):
            found = list(self._excerpts_in(note, name))
            alike = [each for each in found if _words(each.name) == _words(name)]
            for each in (alike or found)[:1]:
                (same if alike else others).setdefault(each.before + each.after, each)
            if len(same) == limit:
                break
        return list((same or others).values())[:limit]

    def _notes_with(self, name: str) -> Iterator[Document]:
        forms = [f" {key} " for key in self._kb.grammar.keys(name)]
        return (note for note, folded in self._notes if any(map(folded.__contains__, forms)))

    def _excerpts_in(self, note: Document, name: str) -> Iterator[Excerpt]:
        forms = self._kb.grammar.keys(name)
        tokens = Tokens(note.text, vocabulary(self._kb))
        first_words = {form.partition(" ")[0] for form in forms}

        def continues(key: str) -> bool:
            return any(form.startswith(f"{key} ") for form in forms)

        for sentence in tokens.sentences():
            for start in (at for at in sentence if tokens.keys[at] in first_words):
                for key, stop in runs(tokens.keys, start, sentence.stop, continues):
                    if key in forms and (span := written_as(tokens.keys, start, stop, name)):
                        yield _excerpt(note, tokens, sentence, span.tokens)


def _words(text: str) -> list[str]:
    return [token.text.casefold() for token in Tokens(text) if token.is_word]


def _excerpt(note: Document, tokens: Tokens, sentence: range, name: range) -> Excerpt:
    start, end = tokens.starts[name[0]], tokens.ends[name[-1]]
    near = tokens.touching(start - _CONTEXT, end + _CONTEXT)
    first, last = max(near[0], sentence[0]), min(near[-1], sentence[-1])
    return Excerpt(
        note.name,
        "…" * (first > sentence[0]) + note.text[tokens.starts[first] : start][-2 * _CONTEXT :],
        note.text[start:end],
        note.text[end : tokens.ends[last]][: 2 * _CONTEXT] + "…" * (last < sentence[-1]),
    )
