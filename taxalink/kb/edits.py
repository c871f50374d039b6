"""Adding, removing and rejecting names."""

import unicodedata
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from taxalink.core import Code, Label, Resistance
from taxalink.core.tokens import name_key
from taxalink.kb.records import (
    BUNDLED,
    DIAGNOSES,
    IMPORTED,
    NCBI,
    OWN_TOPIC,
    USER,
    Inflected,
    Kind,
    Name,
    NotInKbError,
    Removal,
)
from taxalink.kb.rejections import digest, rejection
from taxalink.kb.store import Store
from taxalink.kb.strains import StrainTraits
from taxalink.kb.taxonomy import Query
from taxalink.support.errors import TaxalinkError

if TYPE_CHECKING:
    from taxalink.kb.terminology_edits import TermEditor
    from taxalink.kb.writer import Writer

LONGEST_NAME = 200  # in characters
_LAYERS = {USER: 0, IMPORTED: 0, BUNDLED: 1, NCBI: 2}


class Snapshot(NamedTuple):
    """The user's own names and rejections for some texts, as `Editor.restore` takes them."""

    texts: tuple[str, ...]
    names: list[Inflected]
    rejections: list[str]


class Editor:
    """An editor of one KB, whose changes are all in one transaction. `editing` gives one."""

    def __init__(self, kb: Store, writer: "Writer") -> None:
        self.kb, self._writer = kb, writer

    def terms(self, label: str) -> "TermEditor":
        """Return an editor of the terminology of one of the user's labels."""
        from taxalink.kb.terminology_edits import TermEditor

        return TermEditor(self._writer, Label(label))

    def load(self, path: Path | str, label: str) -> None:
        """Load a terminology for a label, in place of any that it has. The user's names stay.

        Args:
            path: An OBO file, or a table with the columns code, name, parent and synonyms.
            label: One of the user's labels, such as "DRUG".
        """
        from taxalink.kb.terminology_files import checked, read_concepts

        self.terms(label).load(checked(read_concepts(Path(path)), path))

    def add(
        self,
        text: str,
        code: Query,
        *,
        ordinary: bool = False,
        topic: str = OWN_TOPIC,
        language: str | None = None,
        source: str = USER,
    ) -> Name | None:
        """Add a name for a taxon, and return it. Return None if nothing changes.

        Args:
            text: The name, in the singular.
            code: The taxon, as a code, a taxid or a name that the KB has.
            ordinary: Whether the name is also an everyday word, and so needs context in a note.
            topic: "diagnoses" for a disease that the taxon causes. For a resistant strain, its
                kind of resistance and then any enzymes, as in "carbapenemase OXA-48".
            language: The code of its language. With none, here or in `editing`, the name is
                for every language.
            source: "user" to overrule the name's other meanings, or "imported" to rank below
                the bundled ones.
        """
        if strain := StrainTraits.of_topic(topic):
            topic = strain.topic
        elif topic not in (OWN_TOPIC, DIAGNOSES):
            raise TaxalinkError(f"a topic is one of: {', '.join((DIAGNOSES, *Resistance))}.")
        kind = Kind(topic, language or (None if self.kb.detects else self.kb.language.code), source)
        name = Name(clean_name(text), checked_code(self.kb, code), kind, ordinary)
        if topic == DIAGNOSES and not name.code.taxid:
            raise TaxalinkError("a diagnosis has one agent. Give one taxon, with no |H.")
        key, current = name_key(name.text), self.kb.current(name.code)
        found = self.kb.in_language(kind.language).look_up(key)
        same = [n for n in found if name_key(n.text) == key and self.kb.current(n.code) == current]
        if source == IMPORTED:
            changed = [n for n in same if n.kind.source == IMPORTED and n.ordinary != ordinary]
            if same and not changed:
                return None
            self._writer.drop_names(changed)
        elif found[:1] == (name,):
            return None
        else:
            self._writer.drop_names(n for n in same if n.kind.source in (USER, IMPORTED))
            self._writer.drop_rejections(self._digests(name.text))
        self._writer.add_names([self._inflected(name)])
        return name

    def remove(self, text: str, code: Query | None = None) -> list[Name]:
        """Remove a name from every language, and return the meanings that were removed.

        Args:
            text: The name, or one of its plurals.
            code: The meaning to remove, from every source. Without it, only the top layer's
                meanings go: the user's own and imported, else the bundled, else NCBI's.
        """
        key = name_key(text)
        found = list(self.kb.everywhere.look_up(key))
        wanted = None if code is None else self.kb.current(self.kb[code])
        if wanted:
            found = [name for name in found if self.kb.current(name.code) == wanted]
        found = [name for name in found if name_key(name.text) == key] or found  # else a plural
        if not found:
            meaning = f" for {wanted}" if wanted else ""
            raise NotInKbError(f"{text!r} is not a name{meaning} in this KB. Try 'kb search'.")
        if not wanted:
            top = min(_LAYERS[name.kind.source] for name in found)
            found = [name for name in found if _LAYERS[name.kind.source] == top]
        ours = [name for name in found if name.kind.source in (BUNDLED, NCBI)]
        self._writer.drop_names(name for name in found if name not in ours)
        self._writer.remove(Removal(name.text, wanted, name.kind.source) for name in ours)
        return found

    def keep_out(self, removal: Removal) -> None:
        """Repeat a removal that was made in another KB."""
        self._writer.remove([removal._replace(text=clean_name(removal.text))])

    def reject(self, text: str) -> None:
        """Record that a text is not a name. No name that the KB has is removed.

        Args:
            text: The words to reject. Only their digest is stored.
        """
        self.keep_rejected(digest(name_key(text)))

    def keep_rejected(self, digested: str) -> None:
        """Repeat a rejection that was made in another KB."""
        self._writer.remove([rejection(digested)])

    def snapshot(self, *texts: str) -> Snapshot:
        """Record the state of some names, so that adding or rejecting them can be undone."""
        names = self.kb.index.with_keys(self._users_names(*texts))
        return Snapshot(texts, names, self._writer.rejections_among(self._digests(*texts)))

    def restore(self, snapshot: Snapshot) -> None:
        """Undo what was added or rejected since, for the snapshot's names alone."""
        texts, names, rejections = snapshot
        if (now := self._users_names(*texts)) != [name for name, _ in names]:
            self._writer.restore_names(names, list(map(self._inflected, now)))
        self._writer.drop_rejections(self._digests(*texts))
        self._writer.remove(map(rejection, rejections))

    def _inflected(self, name: Name) -> Inflected:
        """Pair a name with its keys, which include its plurals in its own language."""
        return name, self.kb.in_language(name.kind.language).grammar.keys(name.text)

    def _users_names(self, *texts: str) -> list[Name]:
        return [
            name
            for key in dict.fromkeys(map(name_key, texts))
            for name in self.kb.everywhere.look_up(key)
            if name.kind.source in (USER, IMPORTED) and name_key(name.text) == key
        ]

    def _digests(self, *texts: str) -> list[str]:
        return [digest(key) for text in texts for key in self.kb.grammar.keys(text)]


def checked_code(kb: Store, query: Query) -> Code:
    """Return the code for a new name's taxon. An unknown or ambiguous taxon is refused."""
    meanings = kb.meanings(query)
    code = meanings[0]
    # A lexicon name is never ambiguous, and nor is a genus with a subgenus of the same name.
    settled = isinstance(query, str) and any(n.in_lexicon for n in kb.written_as(query)[:1])
    if not settled and not all(kb.is_under(other, code) for other in meanings[1:]):
        options = ", ".join(f"{other} ({kb.describe(other)})" for other in meanings)
        raise NotInKbError(f"{query!r} is ambiguous. Give one of: {options}.")
    for taxid in sorted(code.taxids):
        kb.taxon(taxid)
    return code


def clean_name(text: str) -> str:
    """Return a name as it is stored. Text that cannot be a name is refused."""
    text = " ".join(unicodedata.normalize("NFC", text).split())
    if len(text) > LONGEST_NAME:
        raise TaxalinkError(f"a name has over {LONGEST_NAME} characters. Shorten it.")
    if not any(map(str.isalpha, name_key(text))):
        raise TaxalinkError(f"{text!r} has no letter, so it is no name. Give the name first.")
    # Such a name would run as a formula in a spreadsheet, or as an escape code in a terminal.
    if text[0] in "=+-@" or any(unicodedata.category(c) in ("Cc", "Cs") for c in text):
        raise TaxalinkError(
            f"{text!r} begins with one of = + - @, or has a control character. Take that out."
        )
    return text
