"""Short notes that are cut from labelled ones, so that the context model learns to read those too.

In whole notes, a list with no cue near it is mostly one of negative tests. A model that saw nothing
else would deny the members of a bare list, such as "ajo, cebolla, tomate".
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from benchmarks.context_labels import Labelled, labelled
from taxalink import Document, Mention, Pipeline
from taxalink.clinical.attributes import with_context

_BETWEEN_MEMBERS = re.compile(r"[ ,;/]*(?:[yeoi]|and|or)? *")


def bare_lists(whole: Labelled, pipeline: Pipeline) -> Iterator[Labelled]:
    """Yield each list of names as a note by itself, which affirms them all."""
    text, lists = whole.note.document.text, list[list[Mention]]()
    for mention in _marks(whole):
        if lists and _BETWEEN_MEMBERS.fullmatch(text[lists[-1][-1].end : mention.start]):
            lists[-1].append(mention)
        else:
            lists.append([mention])
    for members in (each for each in lists if each[1:]):
        stated = [m.with_attributes(assertion="affirmed", status="present") for m in members]
        yield labelled(_cut(whole, members[0].start, members[-1].end, stated), pipeline)


def sentences(whole: Labelled, pipeline: Pipeline) -> Iterator[Labelled]:
    """Yield each sentence as a note by itself, if the rules show that it needs no other."""
    note = whole.note

    def sentence_of(mention: Mention) -> range:
        return note.sentence_at(note.span(mention.start, mention.end).start)

    for tokens, marked in groupby(_marks(whole), sentence_of):
        start, end = note.tokens.starts[tokens.start], note.tokens.ends[tokens.stop - 1]
        short = labelled(_cut(whole, start, end, list(marked)), pipeline)
        votes = with_context(short.note, short.mentions, rules_alone=True)
        pairs = zip(votes, map(short.answers.get, short.mentions), strict=True)
        if all((v.assertion, v.status) == (a.assertion, a.status) for v, a in pairs if a):
            yield short


def _marks(whole: Labelled) -> list[Mention]:
    return sorted(set(whole.answers.values()), key=lambda mention: (mention.start, mention.end))


def _cut(whole: Labelled, start: int, end: int, mentions: Sequence[Mention]) -> Document:
    document = whole.note.document
    moved = (replace(m, start=m.start - start, end=m.end - start) for m in mentions if m.end <= end)
    return Document(document.name, document.text[start:end], tuple(moved))
