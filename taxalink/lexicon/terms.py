"""Finding a terminology's names among a note's tokens."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from taxalink.core import Label, zipf
from taxalink.core.abbreviations import definitions, is_whole
from taxalink.core.grammar import Grammar
from taxalink.core.overlaps import longest
from taxalink.core.tokens import name_key
from taxalink.kb import Store
from taxalink.kb.records import USER
from taxalink.kb.store import per_kb
from taxalink.kb.terminology import Terminology
from taxalink.kb.terms import LONGEST_ACRONYM, Scope, TermName, in_american, stem, term_key
from taxalink.lexicon.matching import ends_a_name, runs, written_as
from taxalink.lexicon.span import Span
from taxalink.support.memo import memoized

if TYPE_CHECKING:
    from taxalink.lexicon.note import Note

_VOWELS = frozenset("aeiou")


def term_spans(note: "Note", label: Label) -> list[Span]:
    """Return the longest names of a label's terminology, and the abbreviations given to them.

    An everyday word counts only if the note also has a surer name of the same concept.
    """
    found = list(_matches(note, note.kb.vocabularies[label]))
    sure = {span.code for span, is_everyday in found if not is_everyday and span.code}
    spans = longest(span for span, is_everyday in found if not is_everyday or span.code in sure)
    if not (defined := definitions(note.tokens) if spans else {}):
        return spans
    # The note's own definition of an abbreviation outranks the terminology's.
    ends = {span.stop: span for span in spans if note.text(span) not in defined}
    short = [
        Span(use.start, use.stop, ends[each.long.stop].code)
        for each in defined.values()
        if each.long.stop in ends and ends[each.long.stop].start <= each.long.start
        for use in each.uses(note.tokens)
    ]
    return longest([*ends.values(), *short])


@per_kb
def as_in_names(kb: Store, label: Label, key: str) -> str:
    """Return a folded word's stem. If it is no word, and a slip from a name's, return that one."""
    terminology, own = kb.vocabularies[label], stem(key)
    if own in terminology.vocabulary or not key.isalpha():
        return own
    grammar = kb.grammar
    if grammar.frequency(key) >= zipf.MISSPELLING or not (meant := terminology.corrected(own)):
        return own
    # Medical words are often one letter apart, as "microcitosis" and "macrocitosis" are.
    may_be_real = grammar.is_jargon(key) and not grammar.is_drug(key)
    return own if may_be_real and not _is_a_typo(own, meant, grammar) else meant


def _is_a_typo(written: str, meant: str, grammar: Grammar) -> bool:
    """Return whether a word one slip from another sounds alike, swaps letters or drops a vowel."""
    dropped = Counter(meant) - Counter(written)
    is_shorter = len(written) < len(meant) and dropped.keys() <= _VOWELS
    is_swapped = len(written) == len(meant) and not dropped
    return is_shorter or is_swapped or grammar.sound(written) == grammar.sound(meant)


@per_kb
def _words(kb: Store, label: Label) -> Callable[[str], tuple[str, bool]]:
    """Return a function from a folded word to its stem, and whether a name may start with it."""
    terminology = kb.vocabularies[label]

    def read(key: str) -> tuple[str, bool]:
        known = (own := as_in_names(kb, label, key)) in terminology.vocabulary
        return own, known and bool(terminology.continues(own) or terminology.with_stems(own))

    return memoized(read)


def _matches(note: "Note", terminology: Terminology) -> Iterator[tuple[Span, bool]]:
    """Yield each run of words that is a name, with whether it is an everyday word too."""
    read = list(map(_words(note.kb, terminology.label), note.keys))
    keys, vocabulary = [stem for stem, _ in read], terminology.vocabulary
    languages = (None, *(each.code for each in (note.language, *note.language.bases)))
    for start in [at for at, (_, may_start) in enumerate(read) if may_start]:
        end = note.cell_at(start).stop
        for key, stop in runs(keys, start, end, terminology.continues):
            if keys[stop - 1] not in vocabulary:
                break
            if not (terminology.with_stems(key) and is_whole(note.tokens, range(start, stop))):
                continue
            if stop - start > 1 and not ends_a_name(note.tokens, stop - 1, end, note.typography):
                continue
            text, is_cased = note.text(Span(start, stop)), not note.typography.in_capitals(start)
            names = terminology.named(text) or terminology.with_stems(key)
            if names[0].source != USER and _is_of_function_words(text, note.grammar):
                continue
            for name in names:
                usable = name.scope.implies_concept and name.language in languages
                span = written_as(note.keys, start, stop, name.text.replace("-", "/+"))
                if usable and span and _is_written(name, text, note.grammar):
                    yield span.coded(name.code), _is_everyday(name, text, note.grammar, is_cased)
                    break


def _is_of_function_words(text: str, grammar: Grammar) -> bool:
    """Return whether a text has only words such as "of" and "all", and is no acronym."""
    may_be_acronym = text.isupper() and " " not in text
    return not may_be_acronym and min(map(grammar.frequency, text.split())) >= zipf.FUNCTION_WORD


def _is_written(name: TermName, text: str, grammar: Grammar) -> bool:
    """Return whether a text is the name, and not another word with the same stem."""
    if name.text.isupper() and len(name.text) <= LONGEST_ACRONYM:  # "ALL" is not "all"
        return text.removesuffix("s") == name.text
    key = name_key(text)
    if " " in key or in_american(key) in map(in_american, grammar.keys(term_key(name.text))):
        return any(map(str.isalpha, key))
    return len(key) > LONGEST_ACRONYM and not grammar.is_ordinary(text)


def _is_everyday(name: TermName, text: str, grammar: Grammar, is_cased: bool) -> bool:
    """Return whether a text is an everyday word. It `is_cased` unless amid capitals."""
    if name.source == USER:
        return name.ordinary
    if name.text.isupper() and text.removesuffix("s").isupper():
        return not is_cased and grammar.frequency(text) >= zipf.EVERYDAY_TERM
    if grammar.is_jargon(text):
        return False
    is_preferred = name.scope in (Scope.PREFERRED, Scope.SHORTENED)
    least = zipf.EVERYDAY_TERM if is_preferred else zipf.EVERYDAY_SYNONYM
    return len(text) < 3 or grammar.frequency(text) >= least
