"""The usual kinds of labeling function, each in one line."""

import os
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from taxalink.core import Code, Label
from taxalink.core.grammar import Grammar
from taxalink.core.phrase import Phrase
from taxalink.core.tokens import name_key
from taxalink.formats.inputs import as_list
from taxalink.formats.note_tables import metadata_text
from taxalink.kb import Store
from taxalink.kb.records import NOT_NAMES, NotInKbError
from taxalink.kb.taxonomy import Query
from taxalink.labeling.declaration import error_here, read_label
from taxalink.labeling.function import LabelingFunction, declared
from taxalink.lexicon.matching import runs, written_as
from taxalink.lexicon.note import Note
from taxalink.lexicon.span import Span
from taxalink.support.errors import TaxalinkError, UsageError

_CHARACTER = re.compile(".[\u0300-\u036f]*", re.DOTALL)


def word_list(
    label: str,
    words: Iterable[str] | Mapping[str, Query],
    *,
    code: Query | None = None,
    name: str = "",
    trusted: bool = False,
) -> LabelingFunction:
    """Return a function that votes for some words and their plurals, whatever the case or accents.

    Args:
        label: The label of its votes.
        words: Words or phrases. A mapping gives each its own code, or the name of its taxon.
        code: The code or taxon of them all.
        name: The function's name, where no variable of a file gives it one.
        trusted: Whether its votes stand, whatever the label model or a tagger makes of them.
    """
    given = words.items() if isinstance(words, Mapping) else ((w, code) for w in _listed(words))
    # A column's empty cells are left out.
    codes = {text: each for word, each in given if name_key(text := metadata_text(word) or "")}

    @cache
    def forms(grammar: Grammar) -> tuple[dict[str, dict[str, str]], set[str]]:
        """Return the words by their keys and then by their signs, and the keys' first words."""
        by_key: dict[str, dict[str, str]] = {}
        inflected = ((key, word) for word in codes for key in grammar.keys(word))
        for key, word in (*inflected, *((name_key(word), word) for word in codes)):
            by_key.setdefault(key, {})[word[len(word.rstrip("+-")) :]] = word
        return by_key, {key[: space.start()] for key in by_key for space in re.finditer(" ", key)}

    def rule(doc: Note, kb: Store) -> Iterator[Span]:
        by_key, beginnings = forms(doc.grammar)
        for start in [i for i, key in enumerate(doc.keys) if key in by_key or key in beginnings]:
            end = doc.cell_at(start).stop
            for key, stop in runs(doc.keys, start, end, beginnings.__contains__):
                for signs, word in by_key.get(key, {}).items():  # the "+" of "CD4+"
                    signed = doc.keys[stop : stop + len(signs)] == list(signs)
                    if signed and (span := written_as(doc.keys, start, stop, word)):
                        yield Span(start, span.stop + len(signs), _code(kb, codes[word]))

    checked = _label_for(label, codes.values())
    return replace(
        declared(name, checked, rule, f"A list of {len(codes)} words.", trusted), listed=True
    )


def pattern(
    label: str,
    regex: str | re.Pattern[str],
    *,
    code: Query | None = None,
    name: str = "",
    trusted: bool = False,
) -> LabelingFunction:
    """Return a function that votes for each match of a pattern, widened to whole tokens.

    Args:
        label, code, name, trusted: As for `word_list`.
        regex: A pattern over the note's text. If it has a group called `mention`, that is the span.
            Case does not count, unless the pattern is already compiled.
    """
    compiled = re.compile(regex, re.IGNORECASE) if isinstance(regex, str) else regex
    group = compiled.groupindex.get("mention", 0)

    def rule(doc: Note, kb: Store) -> Iterator[Span]:
        text = doc.document.text
        offsets: Sequence[int] = range(len(text) + 1)
        if not unicodedata.is_normalized("NFC", text):  # a letter and its accent become one
            letters = list(_CHARACTER.finditer(text))
            offsets = [*(letter.start() for letter in letters), len(text)]
            text = "".join(unicodedata.normalize("NFC", letter[0])[0] for letter in letters)
        for match in compiled.finditer(text):
            start, end = match.span(group)
            if start < end and len(span := doc.span(offsets[start], offsets[end])):
                yield span.coded(_code(kb, code))

    checked = _label_for(label, [code])
    return declared(name, checked, rule, f"The pattern {compiled.pattern}", trusted)


def names_under(
    taxon: Query, *, rank: str | None = None, name: str = "", trusted: bool = False
) -> LabelingFunction:
    """Return a function that votes for the names under a taxon, except everyday words.

    Args:
        taxon: A code, a taxid or a name. NCBI's names count, as well as the lexicon's.
        rank: Vote only for the taxa of this rank.
        name, trusted: As for `word_list`.
    """

    def rule(doc: Note, kb: Store) -> Iterator[Span]:
        ancestor, seen = doc.within(taxon, rank), set()
        for hit in doc.matches:
            if hit.name and hit.code and (hit.start, hit.stop) not in seen:
                found, text = hit.name, doc.text(hit)
                ordinary = found.ordinary if found.in_lexicon else doc.grammar.is_ordinary(text)
                ordinary |= not found.names_organism
                usable = not ordinary and found.kind.name not in NOT_NAMES and not text.isdigit()
                if usable and kb.fits(hit.code, ancestor, rank):
                    seen.add((hit.start, hit.stop))
                    yield hit

    return declared(name, Label.SPECIES, rule, f"The names under {taxon}.", trusted)


def in_context(
    function: LabelingFunction, *cues: str, window: int = 5, name: str = ""
) -> LabelingFunction:
    """Return a function that keeps the spans with a cue, a `Phrase`, within `window` tokens."""
    if not cues:
        raise TaxalinkError("in_context needs a cue. Give one after the function.")
    phrase = Phrase(*cues)

    def rule(doc: Note, kb: Store) -> Iterator[Span]:
        spans = function.rule(doc, kb)
        return (span for span in spans if doc.near(span, phrase, back=window, ahead=window))

    summary = f"{function.summary} Only near {', '.join(cues)}."
    return replace(
        declared(name, function.label, rule, summary, function.trusted), listed=function.listed
    )


def veto(function: LabelingFunction, *, name: str = "") -> LabelingFunction:
    """Return a function that vetoes another's spans."""

    def rule(doc: Note, kb: Store) -> Iterator[Span]:
        return (replace(span, vetoes=True) for span in function.rule(doc, kb))

    return declared(name, function.label, rule, f"A veto. {function.summary}")


def against(function: LabelingFunction, *, name: str = "") -> LabelingFunction:
    """Return a function that votes against another's spans. Other evidence may outweigh it."""

    def rule(doc: Note, kb: Store) -> Iterator[Span]:
        return (span.against() for span in function.rule(doc, kb))

    return declared(name, function.label, rule, f"Votes against. {function.summary}")


def from_skweak(
    annotator: object,
    labels: Mapping[str, str] | None = None,
    *,
    nlp: object = None,
    name: str = "",
) -> LabelingFunction:
    """Return a function that votes for a skweak annotator's spans.

    Args:
        annotator: The skweak annotator.
        labels: Your label for each of its labels. Its others are then left out.
        nlp: The spaCy pipeline that it needs. Default: tokens and sentences alone.
        name: As for `word_list`.
    """
    from taxalink.labeling.skweak_adapter import annotator_function

    return annotator_function(annotator, labels, nlp, name)


def _listed(words: Any) -> list[object]:
    named = isinstance(words, str) and os.path.isfile(words)  # noqa: PTH113
    if named or isinstance(words, os.PathLike) or hasattr(words, "columns"):
        raise error_here("word_list takes the words themselves. Give a file's lines, or a column.")
    return as_list(words)


def _label_for(label: str, codes: Iterable[Query | None]) -> Label:
    """Taxa given by name link a label. Ids do not, since they may be of another terminology."""
    given = [code for code in codes if code is not None]
    named = (isinstance(code, str) and not any(map(str.isdigit, code)) for code in given)
    checked = read_label(label, linked=any(named))
    if given and not checked.linked:
        raise error_here(
            f"{checked} is not linked, so it takes no code. If these are NCBI's taxids, write "
            f"Label({str(checked)!r}, linked=True). For codes of another kind, use 'kb load'."
        )
    return checked


def _code(kb: Store, query: Query | None) -> Code | None:
    try:
        return None if query is None else kb[query]
    except NotInKbError as error:
        raise UsageError(f"gives a code that this KB lacks: {error}") from None
