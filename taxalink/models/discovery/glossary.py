"""Reading a language that has no pack through a word-for-word translation into one that has."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from taxalink.core import Document, Label
from taxalink.kb import Store
from taxalink.labeling.function import LabelingFunction, declared
from taxalink.labeling.function_set import FunctionSet
from taxalink.lexicon.note import Note
from taxalink.lexicon.span import Span

_FUNCTION = "translated_"  # the label's name follows
_LONGEST_ACRONYM = 5


@dataclass(frozen=True)
class Glossary:
    language: str
    pack: str
    """The code of the language that it translates into."""
    words: Mapping[str, str] = field(repr=False)  # reprs end up in logs
    """The translation of each word, in lower case."""

    def translated(self, doc: Note) -> tuple[str, list[int], list[int]]:
        """Return the note's translation, and where each of its tokens starts and ends there."""
        text, tokens = doc.document.text, doc.tokens
        parts, starts, ends = list[str](), list[int](), [0]
        for at, (gap, start) in enumerate(zip([0, *tokens.ends], tokens.starts, strict=False)):
            word = self._gloss(doc, at) or text[start : tokens.ends[at]]
            parts += text[gap:start], word
            starts.append(ends[-1] + start - gap)
            ends.append(starts[-1] + len(word))
        return "".join(parts), starts, ends[1:]

    def _gloss(self, doc: Note, at: int) -> str | None:
        word, key = doc.tokens.texts[at], doc.keys[at]
        if key == "'":  # of an elision, as in "l'hôpital"
            return " "
        if not (gloss := self.words.get(word.lower())) or doc.kb.is_rejected(key):
            return None
        if word.islower():
            return gloss
        if word.istitle():  # a lone capital is a word only where it begins a sentence
            follows = doc.keys[at + 1 : at + 2] != ["."]
            is_word = word[1:] or (follows and doc.starts_sentence(Span(at, at + 1)))
            return gloss.capitalize() if is_word else None
        is_word = len(word) > _LONGEST_ACRONYM or doc.typography.in_capitals(at)
        return gloss.upper() if is_word else None


def translating(glossaries: Sequence[Glossary], functions: FunctionSet) -> list[LabelingFunction]:
    """Return a function for each label, which runs the built-in ones on a note's translation."""
    by_code, ours = {each.language: each for each in glossaries}, functions.built_in_alone()

    def all_votes(doc: Note, kb: Store) -> Iterator[Span]:
        if glossary := by_code.get(doc.language.code):
            text, starts, ends = glossary.translated(doc)
            _, votes = ours.vote(Document(doc.document.name, text), kb.in_language(glossary.pack))
            for vote in votes:
                start, stop = bisect_right(ends, vote.start), bisect_left(starts, vote.end)
                yield replace(vote.span, start=start, stop=stop, label=vote.label)

    def function(label: Label) -> LabelingFunction:
        def rule(doc: Note, kb: Store) -> Iterator[Span]:
            return (span for span in doc.found(all_votes) if span.label == label)

        summary = "The built-in functions, on the note as the model translates it."
        return replace(declared(_FUNCTION + label.lower(), label, rule, summary), built_in=True)

    labels = sorted({each.label for each in ours if each.label}) if glossaries else ()
    return list(map(function, labels))
