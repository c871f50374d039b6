"""The HTML page of annotated notes. Its filters use data that `find`'s code computes here."""

import csv
import io
import json
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any

from jinja2.utils import htmlsafe_json_dumps

from taxalink.clinical.cohorts.criteria import (
    CHOICES,
    HAS_OR_HAD,
    Criteria,
    enzymes_of,
    facets,
    listed,
)
from taxalink.clinical.cohorts.left_out import unsaid
from taxalink.clinical.cohorts.line_list import mention_rows
from taxalink.core import Code, Document, Label, Mention
from taxalink.core.blocks import blocks
from taxalink.core.code import HOMO_SAPIENS
from taxalink.core.document import labels_of
from taxalink.formats.record import RecordLayout
from taxalink.pipeline.knowledge_base import KnowledgeBase
from taxalink.reports.pages import CUES, facts_of, render
from taxalink.reports.taxon_names import TaxonNames
from taxalink.reports.tree import Name, Tree
from taxalink.support.spreadsheet import csv_cell


def notes_page(documents: Sequence[Document], layout: RecordLayout, kb: KnowledgeBase) -> str:
    """Return the page. To keep it small, each mention is a list of indexes into shared tables."""
    mentions = [mention for note in documents for mention in note.mentions]
    tree = Tree(kb, ((m.code, m.text) for m in mentions if m.code))
    names, kinds, facts, export = _Table(), _Table(), _Table(), _Export(layout, kb)

    def indexes(note: Document) -> Iterator[list[int]]:
        for m, kind, row in zip(note.mentions, _kinds(note, kb), export.rows(note), strict=True):
            yield [names[m.code, m.text], kinds[kind], facts[_facts(m, layout)], *row]

    notes = [
        {
            "name": note.name,
            "language": note.language or kb.language.code,
            "kept": [pair for pair in layout.metadata(note).items() if pair[1]],
            # Cut here, because a browser counts an emoji as two characters.
            "blocks": list(blocks(note.text, note.mentions)),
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
        "language": kb.language.code,
        **_taxonomy(tree, TaxonNames(kb, tree, mentions), list(names), kb),
    }
    return render(
        "notes.html",
        data=htmlsafe_json_dumps(data, json.dumps, ensure_ascii=False, separators=(",", ":")),
        choices=CHOICES,
        labels=labels_of(documents),
        unread=any(m.assertion is None for m in mentions if m.label != Label.HUMAN),
    )


class _Table(dict[Any, int]):
    """A dict that gives each new key the next index."""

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


def _kinds(note: Document, kb: KnowledgeBase) -> Iterator[tuple[tuple[str, object], ...]]:
    """Yield each mention's values for the page's filters, and whether it is listed by default."""
    plain, under = ({*map(id, listed(note, None, taxa=taxa))} for taxa in (False, True))
    for m in note.mentions:
        yield (
            *((name, tuple(values)) for name, values in facets(m).items()),
            ("enzymes", tuple(enzymes_of(m))),
            ("susceptible", m.susceptible),
            ("unsaid", _unsaid(m, kb)),
            ("label", m.label),
            ("own", not m.label.built_in and m.label != Label.DISEASE),
            ("listed", id(m) in plain),
            ("listedUnderTaxon", id(m) in under),
        )


def _unsaid(mention: Mention, kb: KnowledgeBase) -> tuple[str, ...]:
    """Return the values of the filters that a mention might have if its note said more."""
    asked = ((facet, value) for facet in ("specimen", "resistance") for value in CHOICES[facet])
    return tuple(
        value for facet, value in asked if unsaid(kb, Criteria([], {facet: [value]}), mention)
    )


def _facts(mention: Mention, layout: RecordLayout) -> tuple[tuple[str, str], ...]:
    """Return the names and values that the page shows for a mention, beside its taxon."""
    facts = [] if mention.confidence is None else [("confidence", f"{mention.confidence:.2f}")]
    for name, said in facts_of(mention, layout).items():
        if said:
            cue = mention.attributes.get(CUES.get(name) or "")
            facts.append((name, f"{said}, by “{cue}”" if cue else said))
    return tuple(facts)


def _taxonomy(
    tree: Tree, called: TaxonNames, names: Sequence[tuple[Code | None, str]], kb: KnowledgeBase
) -> dict[str, object]:
    """Return the taxa and strains that can be chosen, the taxa of each name, and codes in words.

    A taxon with no `parents` list is not in the tree, and only a search shows it.
    """
    holders: dict[Name, list[str]] = defaultdict(list)
    for group, (_, held) in called.groups.items():
        for name in held:
            holders[name].append(group)
    keys: dict[str, list[str]] = defaultdict(list)
    for key, group in called.keys.items():
        if key not in called.strains:
            keys[group].append(key)
    in_tree = {
        str(node): {"parents": list(map(str, parents)), "words": tree.words(node)}
        for node, parents in tree.parents.items()
    }
    return {
        "taxa": {
            group: {
                "name": kb.describe(code),
                "called": keys[group],
                "people": any(coded == HOMO_SAPIENS for coded, _ in held),
                **in_tree.get(group, {"words": []}),
            }
            for group, (code, held) in called.groups.items()
        },
        "strains": {
            key: {
                "taxon": called.keys[key],
                "asked": {
                    facet: values
                    for facet in ("resistance", "susceptible", "enzymes")
                    if (values := getattr(strain, facet))
                },
            }
            for key, strain in called.strains.items()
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
