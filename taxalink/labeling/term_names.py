"""The labeling functions that a label gets from its terminology."""

from collections.abc import Iterator
from dataclasses import replace

from taxalink.core import Label
from taxalink.kb import Store
from taxalink.labeling.function import LabelingFunction, declared
from taxalink.lexicon.note import Note
from taxalink.lexicon.span import Span
from taxalink.lexicon.terms import term_spans


def terminology_functions(kb: Store) -> list[LabelingFunction]:
    return list(map(_names_of, kb.vocabularies))


def _names_of(label: Label) -> LabelingFunction:
    def rule(doc: Note, kb: Store) -> Iterator[Span]:
        yield from doc.once(term_spans, label)

    function = declared(f"{label.lower()}_terms", label, rule, f"The KB's names of {label}.")
    return replace(function, built_in=True, file=__file__)
