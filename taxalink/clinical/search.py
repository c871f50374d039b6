"""The answers of `find`: a row for each mention, note or taxon."""

import logging
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress

from taxalink.clinical import cohort
from taxalink.core import AXES, Assertion, Code, Label
from taxalink.core.tokens import name_key
from taxalink.errors import TaxalinkError
from taxalink.formats.lists import Records
from taxalink.formats.results import Results
from taxalink.kb import CORE, NotInKbError, Store
from taxalink.kb.taxonomy import Query
from taxalink.names import Resolver

log = logging.getLogger(__name__)

_ANY = "any"


class Search:
    def __init__(
        self,
        results: Results,
        kb: Store,
        under: Iterable[Query] = (),
        assertions: Iterable[str] = (),
        axes: Iterable[str] = (),
        labels: Collection[Label] | None = None,
    ) -> None:
        self._kb, self._layout, self._labelled = kb, results.layout, bool(labels)
        asked = _chosen("--assertion", assertions, (*Assertion, _ANY))
        wanted = _chosen("--impact", axes, AXES)
        documents = results.documents()
        mentions = [m for note in documents for m in note.mentions if m.label != Label.HUMAN]
        unread = any(mention.assertion is None for mention in mentions)
        if (unread and _ANY not in asked) or (wanted and (unread or "impact" in results.lacks)):
            raise TaxalinkError(
                f"{results.source}: this has no assertions or impact, so negated mentions would "
                "count. Run 'annotate -o FILE.jsonl', or give '--assertion any' and no --impact."
            )
        self._ids = {taxid for m in mentions if m.code for taxid in m.code.taxids}
        self._clades = [cohort.Clade(kb, code) for taxon in under for code in _taxa(kb, taxon)]
        if self._clades:
            self._warn_of_unknown_ids()
        for label in sorted(set(labels or ()) - results.labels):
            log.warning("No mention has the label %s.", label)
        if not (labels or self._clades) and (
            others := {m.label for m in mentions if not m.label.is_organism}
        ):
            log.info(
                "Only organisms are listed. For the rest, give --labels %s.",
                ",".join(sorted(others)),
            )
        # Each axis has its own rule on negation: a food counts even if it was not eaten.
        everything = _ANY in asked or (wanted and not asked)
        kept = list(Assertion) if everything else list(map(Assertion, asked)) or cohort.NOT_NEGATED
        self._found = list(cohort.find(documents, self._clades, kept, wanted, labels))

    def by_mention(self) -> Records:
        layout, label = self._layout, ["label"] * self._labelled
        columns = ("filename", "start", "end", "text", "code", "taxon", *label)
        rows = (
            (
                *(note.name, m.start, m.end, m.text, m.code and str(m.code)),
                m.code and self._kb.describe(m.code),
                *[str(m.label)] * self._labelled,
                *(attribute.cell(attribute.of(m)) for attribute in layout.in_columns),
                *layout.metadata(note).values(),
            )
            for note, m in self._found
        )
        return Records(
            [*columns, *(a.name for a in layout.in_columns), *layout.kept.values()], rows
        )

    def by_note(self) -> Records:
        notes: dict[tuple[str | None, ...], list[str]] = {}
        for note, m in self._found:
            key = note.name, *self._layout.metadata(note).values()
            notes.setdefault(key, []).append(
                self._kb.describe(m.code) if m.code else "" if m.label.linked else m.text.lower()
            )
        rows = (
            (name, len(taxa), "; ".join(sorted(set(taxa) - {""})), *kept)
            for (name, *kept), taxa in notes.items()
        )
        return Records(("filename", "mentions", "taxa", *self._layout.kept.values()), rows)

    def by_rank(self, rank: str) -> Records:
        if not self._clades:
            self._warn_of_unknown_ids()
        counts = cohort.counts(self._kb, self._found, rank.lower(), self._clades)
        rows = ((str(code), self._kb.describe(code), notes, count) for code, notes, count in counts)
        return Records(("code", "taxon", "notes", "mentions"), rows)

    def _warn_of_unknown_ids(self) -> None:
        if lacking := sorted(taxid for taxid in self._ids if not self._kb.drift.lineage(taxid)):
            log.warning(
                "This KB lacks %d of the ids, such as %d: run kb build.", len(lacking), lacking[0]
            )


def _taxa(kb: Store, taxon: Query) -> list[Code]:
    """NCBI's taxon of that name, and the one by which the lexicon codes its mentions."""
    query = taxon if isinstance(taxon, str) else str(kb[taxon])
    try:
        code = kb.resolve(query)
    except NotInKbError:
        if not kb.is_core and not kb.is_removed(name_key(query)):
            with suppress(NotInKbError):  # a group that NCBI has since dropped is still the core's
                return [Resolver(CORE, kb.language).resolve(query)]
        raise
    if code.narrower:
        log.warning(
            "NCBI has no %r: this finds mentions with the code %s, and no members.", query, code
        )
    elif name_key(kb.describe(code)) != name_key(query) and not Code.is_valid(query):
        log.info("%r is %s.", query, kb.describe(code))
    ours = [name.code for name in kb.named(name_key(query))[:1] if name.in_lexicon]
    return list(dict.fromkeys([code, *map(kb.current, ours)]))


def _chosen(option: str, given: Iterable[str], allowed: Sequence[str]) -> list[str]:
    known = {choice.lower(): choice for choice in allowed}
    typed = [part.strip().lower() for value in given for part in value.split(",")]
    if not set(typed) <= known.keys():
        raise TaxalinkError(f"{option} takes: {', '.join(allowed)}.")
    return [known[choice] for choice in typed]
