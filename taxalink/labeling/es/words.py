"""Organisms by the names in the lexicon."""

import re
from collections.abc import Iterator

from taxalink.corpus import HOMO_SAPIENS, Code
from taxalink.kb import KnowledgeBase, Name
from taxalink.kb.records import GENERA
from taxalink.labeling.es import cues
from taxalink.labeling.function import labeling_function
from taxalink.labeling.note import Note
from taxalink.labeling.span import Span

_DISEASES = "diseases"
_DERIVED = "derived"
_VIRUSES = Code.of(10239)
_ACRONYM = re.compile(r"\w*[A-Z]\w*[A-Z]")


@labeling_function("SPECIES")
def common_name(doc: Note, kb: KnowledgeBase) -> Iterator[Span]:
    """A name that can only mean the organism: 'neumococo', 'garrapatas'."""
    for hit, name in _organisms(doc):
        if not name.ordinary and not _ACRONYM.match(name.text):
            yield hit


@labeling_function("SPECIES")
def acronym(doc: Note, kb: KnowledgeBase) -> Iterator[Span]:
    """'VIH', 'SARM', and their antibodies or antigens written as one word: 'AcVHC'."""
    for hit, name in _organisms(doc):
        if _ACRONYM.match(name.text):
            yield hit
    for position, token in enumerate(doc.tokens):
        for prefix in cues.ANTIBODY_PREFIXES:
            if token.key.startswith(prefix) and token.text[len(prefix) :][:2].isupper():
                for name in kb.named(token.key.removeprefix(prefix))[:1]:
                    if name.in_lexicon and not name.ordinary and _ACRONYM.match(name.text):
                        yield Span(position, position + 1, name.code)


@labeling_function("SPECIES")
def derived_word(doc: Note, kb: KnowledgeBase) -> Iterator[Span]:
    """A word made from an organism's name: 'antiviral', 'bacteriemia'."""
    for hit, _ in doc.names(_DERIVED):
        yield hit


@labeling_function("SPECIES")
def homonym_in_context(doc: Note, kb: KnowledgeBase) -> Iterator[Span]:
    """An ordinary word where the talk is of food or living things: 'alergia a la naranja'."""
    for hit, name in _organisms(doc):
        if name.ordinary and doc.near(hit, cues.LIVING_THING, back=25, ahead=10):
            yield hit


@labeling_function("SPECIES")
def disease_as_agent(doc: Note, kb: KnowledgeBase) -> Iterator[Span]:
    """A disease that a test looks for: 'serología de sífilis'."""
    for hit, _ in doc.names(_DISEASES):
        if doc.near(hit, cues.TEST, back=40, ahead=6) or doc.near(
            hit, cues.RESULT, back=4, ahead=8
        ):
            yield hit


@labeling_function("SPECIES")
def virus_of(doc: Note, kb: KnowledgeBase) -> Iterator[Span]:
    """A virus named after its disease, or with the word before it: 'virus del Zika'."""
    for hit, name in doc.matches:
        virus = name.in_lexicon and name.kind.name != _DERIVED and doc.before(hit, cues.VIRUS_OF)
        if virus and kb.is_under(name.code, _VIRUSES):
            yield hit.through(virus)


def _organisms(doc: Note) -> Iterator[tuple[Span, Name]]:
    for hit, name in doc.names():
        special = name.code == HOMO_SAPIENS or name.kind.name in (GENERA, _DISEASES, _DERIVED)
        if not special and not doc.before(hit, cues.NOT_AN_ORGANISM):
            yield hit, name
