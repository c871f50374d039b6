"""The answers of `find`: a row for each mention, note, group of notes or taxon."""

import logging
from collections.abc import Callable, Iterable, Sequence
from functools import cache

from taxalink.clinical import cohort
from taxalink.clinical.criteria import HAS_OR_HAD, facets
from taxalink.clinical.search import Search
from taxalink.core import Code, Document, Mention
from taxalink.formats.lists import Records
from taxalink.formats.record import Describe, RecordLayout

log = logging.getLogger(__name__)

Found = Sequence[tuple[Document, Mention]]

_SENTENCE = "sentence"
_MOST_SENTENCES = 5  # in the row of a note or a group


def mention_rows(
    found: Found, layout: RecordLayout, describe: Describe, *, labelled: bool, evidence: bool
) -> Records:
    attributes = [a for a in layout.in_columns if a.name not in (_SENTENCE, "resistance_cue")]
    columns = ("filename", "start", "end", "text", "code", "taxon", *["label"] * labelled)
    rows = (
        (
            *(note.name, m.start, m.end, m.text, m.code and str(m.code)),
            m.code and describe(m.code),
            *[str(m.label)] * labelled,
            *(attribute.cell(attribute.of(m)) for attribute in attributes),
            *layout.metadata(note).values(),
            *[_sentence(m)] * evidence,
        )
        for note, m in found
    )
    added = [*(a.name for a in attributes), *layout.kept.values(), *[_SENTENCE] * evidence]
    return Records([*columns, *added], rows)


class LineList:
    def __init__(self, search: Search, *, evidence: bool) -> None:
        """With `evidence`, each row ends with the sentences behind it."""
        self._search, self._layout, self._evidence = search, search.layout, evidence
        self._describe: Callable[[Code], str] = cache(search.kb.describe)
        self._found = search.found()
        if evidence and not all(mention.sentence for _, mention in self._found):
            log.warning("These results hold no sentences. Run 'annotate -o FILE.jsonl' for them.")

    def by_mention(self) -> Records:
        labelled = bool(self._search.criteria.labels)
        return mention_rows(
            self._found, self._layout, self._describe, labelled=labelled, evidence=self._evidence
        )

    def by_note(self) -> Records:
        notes = self._grouped(lambda note: (note.name, *self._layout.metadata(note).values()))
        rows = (
            (name, len(found), self._taxa(found), *kept, *self._quoted(found, named=False))
            for (name, *kept), found in notes.items()
        )
        kept = self._layout.kept.values()
        return Records(("filename", "mentions", "taxa", *kept, *[_SENTENCE] * self._evidence), rows)

    def by_columns(self, names: Sequence[str]) -> Records:
        """Each other kept column lists the values that a group has of it."""
        dates, headings = self._search.dates, self._layout.kept
        others = [n for n in headings if n not in names and not (dates and n == dates.name)]
        widened = (name for name in HAS_OR_HAD if name not in self._search.criteria.defaults)
        shown = [*widened, "resistance", "enzymes", "specimen"]
        groups = self._grouped(lambda note: tuple(_cell(note, name) for name in names))
        if blank := sum(len(found) for key, found in groups.items() if not all(key)):
            log.warning(
                "Mentions whose cell to group by is empty, and which share a row: %d.", blank
            )

        def row(key: tuple[str | None, ...], found: Found) -> Iterable[object]:
            days = sorted(str(day) for note, _ in found if (day := self._search.date_of(note)))
            yield from (*key, len({id(note) for note, _ in found}), len(found), self._taxa(found))
            values = [facets(m) | {"enzymes": m.enzymes} for _, m in found]
            yield from (_joined(v for each in values for v in each[name]) for name in shown)
            if dates:
                yield from (days[0], days[-1]) if days else (None, None)
            yield from (_joined(_cell(note, name) for note, _ in found) for name in others)
            yield from self._quoted(found, named=True)

        columns = [
            *(headings[name] for name in names),
            *("notes", "mentions", "taxa", *shown),
            *("first_date", "last_date") * bool(dates),
            *(headings[name] for name in others),
            *[_SENTENCE] * self._evidence,
        ]
        in_order = sorted(groups, key=lambda key: [cell or "" for cell in key])
        return Records(columns, (row(key, groups[key]) for key in in_order))

    def by_rank(self, rank: str) -> Records:
        search = self._search
        if not search.criteria.taxa:
            search.warn_of_unknown_ids()
        clades = [taxon.clade for taxon in search.criteria.taxa]
        counts = cohort.counts(search.kb, self._found, rank.lower(), clades)
        rows = ((str(code), self._describe(code), notes, count) for code, notes, count in counts)
        return Records(("code", "taxon", "notes", "mentions"), rows)

    def _grouped(
        self, key: Callable[[Document], tuple[str | None, ...]]
    ) -> dict[tuple[str | None, ...], list[tuple[Document, Mention]]]:
        groups: dict[tuple[str | None, ...], list[tuple[Document, Mention]]] = {}
        for note, mention in self._found:
            groups.setdefault(key(note), []).append((note, mention))
        return groups

    def _taxa(self, found: Found) -> str:
        return _joined(
            self._describe(m.code) if m.code else "" if m.label.linked else m.text.lower()
            for _, m in found
        )

    def _quoted(self, found: Found, *, named: bool) -> list[str]:
        """The cell of evidence, if there is to be one: the first few sentences."""
        if not self._evidence:
            return []
        each = (f"{note.name}: " * named + text for note, m in found if (text := _sentence(m)))
        quotes = list(dict.fromkeys(each))
        more = [f"and {len(quotes) - _MOST_SENTENCES} more"] * (len(quotes) > _MOST_SENTENCES)
        return [" | ".join([*quotes[:_MOST_SENTENCES], *more])]


def _sentence(mention: Mention) -> str | None:
    """With the row or sentence that gave its resistance, if that is another."""
    sentence, cue = mention.sentence, mention.resistance_cue
    whole = f"{sentence} […] {cue}" if sentence and cue and cue not in sentence else sentence
    return whole and " ".join(whole.split())


def _cell(note: Document, name: str) -> str | None:
    return (note.metadata.get(name) or "").strip() or None


def _joined(values: Iterable[str | None]) -> str:
    return "; ".join(sorted({value for value in values if value}))
