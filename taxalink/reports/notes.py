"""The HTML page of annotated notes. Its filters use data that `find`'s code computes here."""

import csv
import io
import json
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import lru_cache
from itertools import islice, pairwise
from pathlib import Path
from typing import Any

from jinja2.utils import htmlsafe_json_dumps

from taxalink.clinical.cohorts.criteria import (
    CHOICES,
    HAS_OR_HAD,
    Criteria,
    Strain,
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
from taxalink.core.tokens import name_key
from taxalink.formats.record import RecordLayout
from taxalink.formats.results_database import ResultsDatabase
from taxalink.pipeline.finding import searching
from taxalink.pipeline.knowledge_base import KnowledgeBase
from taxalink.reports.cases import Cases
from taxalink.reports.pages import CUES, facts_of, render
from taxalink.reports.taxon_names import TaxonNames
from taxalink.reports.tree import Name, Tree
from taxalink.support.errors import TaxalinkError
from taxalink.support.spreadsheet import csv_cell

_MOST_LINEAGES = 3
_MOST_NOTES = 20_000


def database_page(path: Path, kb: KnowledgeBase, **question: Any) -> str:
    """Return the page of the stored notes that a question finds. It opens with that question.

    It has those before the period too, since they tell who is new in it.
    """
    with ResultsDatabase.opened(path) as database:
        with searching(path, kb, **question | {"since": None, "dated": True}) as search:
            names = [note.name for note in islice(search.found(), _MOST_NOTES + 1)]
        if len(names) > _MOST_NOTES:
            raise TaxalinkError(
                f"over {_MOST_NOTES:,} notes match, which is too many for a page. Narrow the "
                "question, or give --first."
            )
        ids = (number for name in names for number in database.ids("name = ?", name))
        documents = [
            n.with_mentions(map(kb.with_term, n.mentions)) for n in database.documents(ids)
        ]
    column, taxa = search.timeline.column, search.criteria.taxa
    start: dict[str, Any] = {"asked": search.criteria.asked}
    for key, end in (("since", 0), ("until", 1)):
        if column and question.get(key):
            start[key] = str(column.limit(str(question[key]))[end])
    if len(taxa) == 1:
        start |= {"taxon": taxa[0].clade.id, "strain": taxa[0].strain and _asked(taxa[0].strain)}
    cases = Cases(documents, search.layout, kb, search.timeline, search.patient)
    return notes_page(documents, search.layout, kb, cases, start)


def notes_page(
    documents: Sequence[Document],
    layout: RecordLayout,
    kb: KnowledgeBase,
    cases: Cases | None = None,
    start: dict[str, Any] | None = None,
) -> str:
    """Return the page. To keep it small, each mention is a list of indexes into shared tables."""
    cases, dated = cases or Cases(documents, layout, kb, None, None), _Table()
    mentions = [mention for note in documents for mention in note.mentions]
    tree = Tree(kb, ((m.code, m.text) for m in mentions if m.code))
    names, kinds, facts, export = _Table(), _Table(), _Table(), _Export(layout, kb)

    def indexes(note: Document) -> Iterator[list[int]]:
        for m, kind, row in zip(note.mentions, _kinds(note, kb), export.rows(note), strict=True):
            yield [
                names[m.code, m.text],
                kinds[kind],
                facts[_facts(m, layout)],
                dated[cases.of_mention(note, m)],
                *row,
            ]

    notes = [
        {
            "name": note.name,
            **cases.of_note(note),
            "language": note.language or kb.language.code,
            "kept": [pair for pair in layout.metadata(note).items() if pair[1]],
            # Cut here, because a browser counts an emoji as two characters.
            "blocks": list(blocks(note.text, note.mentions)),
            "mentions": list(indexes(note)),
        }
        for note in documents
    ]
    data: dict[str, Any] = {
        "notes": notes,
        "kinds": [dict(kind) for kind in kinds],
        "facts": list(facts),
        "cases": [{"day": day, "species": species} for day, species in dated],
        "hasPatients": bool(cases.patient),
        "start": start or {},
        "csv": {"header": export.header, "label": export.label, "cells": list(export.cells)},
        "defaults": HAS_OR_HAD,
        "lapse": [
            name for name, values in CHOICES.items() if not Criteria([], {name: values}).defaults
        ],
        "language": kb.language.code,
        **_taxonomy(tree, TaxonNames(kb, tree, mentions), list(names), kb),
    }
    _add_terms(data, list(names), kb)
    return render(
        "notes.html",
        data=htmlsafe_json_dumps(data, json.dumps, ensure_ascii=False, separators=(",", ":")),
        choices=CHOICES,
        cases=cases,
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
        self._layout, self._kb = layout, kb
        self.cells = _Table()
        columns = mention_rows([], layout, kb, labelled=True, evidence=True).columns
        label, last = columns.index("label"), len(columns) - 1
        cuts = sorted(
            {
                0,
                1,
                columns.index("text"),
                label,
                label + 1,
                last - 2 - len(layout.kept),
                last - 2,
                last,
            }
        )
        self._runs = [slice(*ends) for ends in pairwise([*cuts, None])]
        self.label = cuts.index(label)
        """The run that `find` writes only if it was given labels."""
        self.header = self._indexes(columns)

    def rows(self, note: Document) -> Iterator[list[int]]:
        rows = mention_rows([note], self._layout, self._kb, labelled=True, evidence=True)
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
    plain, under = ({*map(id, listed(note.mentions, None, taxa=taxa))} for taxa in (False, True))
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
                "asked": _asked(strain),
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


def _asked(strain: Strain) -> dict[str, tuple[str, ...]]:
    return {
        facet: values for facet, values in strain._asdict().items() if values and facet != "code"
    }


def _add_terms(
    data: dict[str, Any], names: Sequence[tuple[Code | None, str]], kb: KnowledgeBase
) -> None:
    """Add to the page's taxa the terminologies' concepts that the notes have, and their parents."""
    for (code, text), entry in zip(names, data["names"], strict=True):
        if not (code and (terminology := code.term and kb.terminologies.get(Label(code.label)))):
            continue
        above = sorted(terminology.ancestors(code), key=str)
        entry["taxa"] = [f"{code.label} {each}" for each in above]
        for each, group in zip(above, entry["taxa"], strict=True):
            if group not in data["taxa"]:
                called = (name_key(name.text) for name in terminology.names_of(each))
                data["taxa"][group] = {
                    "name": terminology.describe(each),
                    "called": list(dict.fromkeys([name_key(str(each)), *called])),
                    "people": False,
                    "parents": [f"{code.label} {parent}" for parent in terminology.parents(each)],
                    "words": [],
                }
        data["taxa"][f"{code.label} {code}"]["words"].append(text)
        paths = islice(terminology.lineages(code), _MOST_LINEAGES)
        data["codes"][str(code)]["lineages"] = [" > ".join(map(kb.describe, p)) for p in paths]
