"""The page of annotated notes. What `find` would decide is decided here, and goes in as data."""

import csv
import io
import json
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any

from jinja2.utils import htmlsafe_json_dumps

from taxalink.clinical.criteria import (
    CHOICES,
    HAS_OR_HAD,
    Criteria,
    enzymes_of,
    facets,
    listed,
    strain_called,
)
from taxalink.clinical.line_list import mention_rows
from taxalink.core import Code, Document, Label, Mention
from taxalink.core.code import HOMO_SAPIENS
from taxalink.core.document import labels_of
from taxalink.core.highlight import pieces
from taxalink.core.tokens import name_key
from taxalink.errors import TaxalinkError
from taxalink.formats.record import RecordLayout
from taxalink.knowledge_base import KnowledgeBase
from taxalink.reports.pages import render
from taxalink.reports.tree import Name, Tree
from taxalink.spreadsheet import csv_cell

# The attributes that a mention's details give, each with the one that holds its cue.
_CUES = {
    "assertion": "cue",
    "status": "status_cue",
    "resistance": "resistance_cue",
    "enzymes": None,
    "susceptible": None,
    "specimen": "specimen_cue",
    "impact": None,
}
_LONGEST_STRAIN = 4  # words of a name that can be searched for


def notes_page(documents: Sequence[Document], layout: RecordLayout, kb: KnowledgeBase) -> str:
    """Mentions repeat each other, so each is a list of indexes into tables of distinct values."""
    mentions = [mention for note in documents for mention in note.mentions]
    tree = Tree(kb, ((m.code, m.text) for m in mentions if m.code))
    names, kinds, facts, export = _Table(), _Table(), _Table(), _Export(layout, kb)

    def indexes(note: Document) -> Iterator[list[int]]:
        for m, kind, row in zip(note.mentions, _kinds(note), export.rows(note), strict=True):
            yield [names[m.code, m.text], kinds[kind], facts[_facts(m, layout)], *row]

    notes = [
        {
            "name": note.name,
            "kept": [pair for pair in layout.metadata(note).items() if pair[1]],
            # Cut here, because a browser counts an emoji as two characters.
            "pieces": [(note.text[a:b], *over) for a, b, over in pieces(note.text, note.mentions)],
            "mentions": list(indexes(note)),
        }
        for note in documents
    ]
    data = {
        "notes": notes,
        "kinds": [dict(kind) for kind in kinds],
        "facts": list(facts),
        "csv": {"header": export.header, "label": export.label, "cells": list(export.cells)},
        "defaults": HAS_OR_HAD,
        "lapse": [
            name for name, values in CHOICES.items() if not Criteria([], {name: values}).defaults
        ],
        "strains": dict(_strains(mentions, kb)),
        "language": kb.language.code,
        **_taxonomy(tree, list(names), kb),
    }
    return render(
        "notes.html",
        data=htmlsafe_json_dumps(data, json.dumps, ensure_ascii=False, separators=(",", ":")),
        choices=CHOICES,
        labels=labels_of(documents),
        unread=any(m.assertion is None for m in mentions if m.label != Label.HUMAN),
    )


class _Table(dict[Any, int]):
    """Gives each distinct value the next index."""

    def __missing__(self, value: Hashable) -> int:
        return self.setdefault(value, len(self))


class _Export:
    """The rows of `find -o x.csv`, each cut into runs of cells that tend to repeat together."""

    def __init__(self, layout: RecordLayout, kb: KnowledgeBase) -> None:
        self._layout, self._describe = layout, cache(kb.describe)
        self.cells = _Table()
        columns = mention_rows([], layout, self._describe, labelled=True, evidence=True).columns
        label, last = columns.index("label"), len(columns) - 1
        cuts = sorted(
            {0, 1, columns.index("text"), label, label + 1, last - len(layout.kept), last}
        )
        self._runs = [slice(*ends) for ends in pairwise([*cuts, None])]
        self.label = cuts.index(label)
        """The run that `find` writes only if it was given labels."""
        self.header = self._indexes(columns)

    def rows(self, note: Document) -> Iterator[list[int]]:
        rows = mention_rows([note], self._layout, self._describe, labelled=True, evidence=True)
        return (self._indexes(list(row)) for row in rows.cells)

    def _indexes(self, row: Sequence[object]) -> list[int]:
        return [self.cells[_as_csv(*row[run])] for run in self._runs]


@lru_cache(10_000, typed=True)
def _as_csv(*cells: object) -> str:
    line = io.StringIO()
    csv.writer(line).writerow([*map(csv_cell, cells), ""])  # a lone empty cell would be quoted
    return line.getvalue().removesuffix(",\r\n")


def _kinds(note: Document) -> Iterator[tuple[tuple[str, object], ...]]:
    """For each mention, its facets, its label, and whether it is listed without a label asked."""
    plain, under = ({*map(id, listed(note, None, taxa=taxa))} for taxa in (False, True))
    for m in note.mentions:
        yield (
            *((name, tuple(values)) for name, values in facets(m).items()),
            ("enzymes", tuple(enzymes_of(m))),
            ("label", m.label),
            ("own", not m.label.built_in and m.label != Label.DISEASE),
            ("listed", id(m) in plain),
            ("listedUnderTaxon", id(m) in under),
        )


def _facts(mention: Mention, layout: RecordLayout) -> tuple[tuple[str, str], ...]:
    """What the page says of a mention, beside its taxon."""
    values = {**mention.attributes, "specimen": facets(mention)["specimen"]}
    facts = [] if mention.confidence is None else [("confidence", f"{mention.confidence:.2f}")]
    for name in (*_CUES, *(attribute.name for attribute in layout.own)):
        if (value := values.get(name)) not in (None, (), []):
            said = ", ".join(map(str, value)) if isinstance(value, tuple | list) else str(value)
            cue = values.get(_CUES.get(name) or "")
            facts.append((name, f"{said}, by “{cue}”" if cue else said))
    return tuple(facts)


def _strains(mentions: Sequence[Mention], kb: KnowledgeBase) -> Iterator[tuple[str, object]]:
    """The notes' words for a resistance, each with what `find --under` asks for it."""
    resistant = [m for m in mentions if m.resistance]
    words = {
        name_key(w): w for m in resistant for w in (m.text, m.resistance_cue, *enzymes_of(m)) if w
    }
    for key, word in sorted(words.items()):
        with suppress(TaxalinkError):
            short = key.count(" ") < _LONGEST_STRAIN
            if short and (strain := strain_called(kb, word)) and strain.resistance:
                asked = {"resistance": strain.resistance, "enzymes": strain.enzymes}
                yield key, {"taxon": str(kb.current(strain.code)), "asked": asked}


def _taxonomy(
    tree: Tree, names: Sequence[tuple[Code | None, str]], kb: KnowledgeBase
) -> dict[str, object]:
    """The tree's nodes, the nodes that hold each name, and each code in words."""
    holders: dict[Name, list[str]] = defaultdict(list)
    for node in sorted(tree.parents):
        for name in tree.held[node]:
            holders[name].append(str(node))
    return {
        "taxa": {
            node: {
                "name": kb.describe(node),
                "parents": list(map(str, parents)),
                "words": tree.words(node),
                "people": any(code == HOMO_SAPIENS for code, _ in tree.held[node]),
            }
            for node, parents in sorted(tree.parents.items())
        },
        "names": [
            {"text": text, "code": code and str(code), "taxa": holders[code, text] if code else []}
            for code, text in names
        ],
        "codes": {
            str(code): {
                "name": kb.describe(code) or "not in NCBI Taxonomy",
                "lineages": [" > ".join(map(kb.describe, tree.path(t))) for t in tree.coded(code)],
            }
            for code in dict.fromkeys(code for code, _ in names if code)
        },
    }
