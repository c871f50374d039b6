"""Loading and unloading a terminology, and the user's edits to its names."""

import hashlib
from collections.abc import Iterator, Mapping
from typing import Any

from sqlalchemy import ColumnElement, Table, literal

from taxalink.core import Code, Label
from taxalink.kb.records import USER, NotInKbError
from taxalink.kb.rejections import digest
from taxalink.kb.schema import term_names, term_parents, term_rejections, terminologies, terms
from taxalink.kb.term_forms import other_forms
from taxalink.kb.terminology import Terminology
from taxalink.kb.terms import LOADED, Concept, Scope, Synonym, TermName, stems, term_key
from taxalink.kb.writer import Writer
from taxalink.support.errors import TaxalinkError

TermSnapshot = dict[Table, list[Any]]
"""The rows that the user's edits have given a label, as `TermEditor.restore` takes them."""


class TermEditor:
    """The edits to one label. A label can have names of the user's with no terminology loaded."""

    def __init__(self, writer: Writer, label: Label) -> None:
        if label.built_in or label == Label.DISEASE:
            raise TaxalinkError(
                f"{label} is linked to NCBI Taxonomy. Choose a label of your own, such as DRUG or "
                "DISORDER."
            )
        self._writer, self.label, self._name = writer, label, str(label)
        self._execute = writer.connection.execute

    @property
    def terminology(self) -> Terminology:
        """The terminology as it is now."""
        return Terminology(self._writer.database, self.label)

    def load(self, concepts: Mapping[str, Concept]) -> None:
        """Replace the label's concepts by some that are `checked`. The user's names stay."""
        self._drop_loaded()
        label, insert = self._name, self._writer.insert
        live = [concept for concept in concepts.values() if not concept.obsolete]
        insert(terms, ((label, c.code, c.name, None) for c in live))
        insert(terms, ((label, *row) for row in _former(concepts)), "OR IGNORE")
        edges = ((c.code, p) for c in live for p in c.parents if not concepts[p].obsolete)
        insert(term_parents, ((label, *edge) for edge in edges))
        vocabulary, checksum = set[str](), hashlib.sha256()
        in_capitals = sum(concept.name.isupper() for concept in live) > len(live) / 2

        def names() -> Iterator[tuple[object, ...]]:
            for concept in concepts.values():
                checksum.update(repr(concept._replace(place="")).encode(errors="replace"))
            for concept in live:
                given = [Synonym(concept.name, Scope.PREFERRED), *concept.synonyms]
                others = [f for name in given for f in other_forms(name, in_capitals=in_capitals)]
                for text, scope, language in dict.fromkeys([*given, *others]):
                    if key := stems(term_key(text)):
                        vocabulary.update(key.split())
                        yield label, key, text, concept.code, str(scope), language, LOADED, False

        insert(term_names, names())
        row = label, checksum.hexdigest()[:16], " ".join(sorted(vocabulary))
        insert(terminologies, [row], "OR REPLACE")

    def unload(self) -> None:
        """Take the terminology out. The user's names wait in the KB until it is loaded again."""
        if not self._delete(terminologies):
            raise NotInKbError(f"this KB has no terminology for {self.label}. See 'kb info'.")
        self._drop_loaded()

    def add(
        self, text: str, code: Code | None, *, ordinary: bool = False, language: str | None = None
    ) -> None:
        """Add a name, which overrules any other meaning that it has for this label."""
        key = self._forget(text)
        row = text, code and str(code), str(Scope.EXACT), language, USER, ordinary
        self._writer.insert(term_names, [(self._name, key, *row)])

    def remove(self, text: str, code: Code | None = None) -> list[TermName]:
        """Remove the user's name, or else keep a loaded one out, and return what was removed.

        With a `code`, only that meaning goes: the next becomes the user's own, and overrules it.
        """
        names = self.terminology.named(text)
        if not (found := [name for name in names if code in (None, name.code)]):
            owner = code or self.label
            raise NotInKbError(f"{text!r} is not a name of {owner}. Try 'kb search'.")
        left = [name for name in names if name not in found and name.scope.implies_concept]
        if left and any(name.source != USER for name in found):
            self.add(left[0].text, left[0].code, language=left[0].language)
            return found
        if own := [name for name in found if name.source == USER]:
            self._forget(text)
        else:
            self.reject(text)
        return own or found

    def reject(self, text: str) -> None:
        """Record that a text is not a mention of this label. Only a digest is stored."""
        self.keep_rejected(digest(self._forget(text)))

    def keep_rejected(self, digested: str) -> None:
        self._declare()
        self._writer.insert(term_rejections, [(self._name, digested)], "OR IGNORE")

    def snapshot(self, *texts: str) -> TermSnapshot:
        return {
            table: list(self._execute(table.select().where(table.c.label == self._name, rows)))
            for table, rows in self._edited(*texts).items()
        }

    def restore(self, snapshot: TermSnapshot, *texts: str) -> None:
        """Undo the edits to some names since their snapshot."""
        for table, rows in self._edited(*texts).items():
            self._delete(table, rows)
            self._writer.insert(table, map(tuple, snapshot[table]))

    def _edited(self, *texts: str) -> dict[Table, ColumnElement[bool]]:
        keys = [stems(term_key(text)) for text in texts]
        return {
            term_names: term_names.c.stems.in_(keys) & (term_names.c.source == USER),
            term_rejections: term_rejections.c.digest.in_(list(map(digest, keys))),
        }

    def _forget(self, text: str) -> str:
        """Drop the user's earlier word on a name, and return the name's stems."""
        self._declare()
        for table, rows in self._edited(text).items():
            self._delete(table, rows)
        return stems(term_key(text))

    def _declare(self) -> None:
        self._writer.insert(terminologies, [(self._name, "", "")], "OR IGNORE")

    def _drop_loaded(self) -> None:
        self._delete(terms)
        self._delete(term_parents)
        self._delete(term_names, term_names.c.source == LOADED)

    def _delete(self, table: Table, rows: ColumnElement[bool] | None = None) -> int:
        chosen = literal(True) if rows is None else rows
        return self._execute(table.delete().where(table.c.label == self._name, chosen)).rowcount


def _former(concepts: Mapping[str, Concept]) -> Iterator[tuple[str, str, str]]:
    """Yield each alternative or replaced code, with the name and code of its live concept."""
    successors = {old: c.code for c in concepts.values() for old in c.former_codes}
    successors |= {c.code: c.replaced_by for c in concepts.values() if c.obsolete and c.replaced_by}
    for old, code in successors.items():
        seen = {old}
        while code not in seen and (code not in concepts or concepts[code].obsolete):
            seen.add(code)
            code = successors.get(code, code)
        if code not in seen:
            yield old, concepts[code].name, code
