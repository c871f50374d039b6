"""Adding, removing and rejecting names."""

import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from taxalink.core import Code, Language, Resistance
from taxalink.core.tokens import name_key
from taxalink.kb.database import Database, check_writable, open_kb, rewriting
from taxalink.kb.records import (
    BUNDLED,
    CORE,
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
from taxalink.kb.renewal import default_kb, renew, user_kb
from taxalink.kb.store import Store
from taxalink.kb.strains import StrainTraits
from taxalink.kb.taxonomy import Query
from taxalink.kb.writer import Writer
from taxalink.support.errors import TaxalinkError

LONGEST_NAME = 200  # in characters
_LAYERS = {USER: 0, IMPORTED: 0, BUNDLED: 1, NCBI: 2}


class Snapshot(NamedTuple):
    """What the user's edits said of some names, for `Editor.restore`."""

    texts: tuple[str, ...]
    names: list[Inflected]
    rejections: list[str]


class Editor:
    """Changes to one KB, all in one transaction."""

    def __init__(self, kb: Store) -> None:
        self.kb = kb
        self._writer = Writer(kb.database)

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

        The `topic` "diagnoses" is for a disease that the taxon causes. For a resistant strain, the
        topic is its kind of resistance and then any enzymes, as in "carbapenemase OXA-48". With no
        `language`, here or in `editing`, the name is for every language.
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

        With a code, that meaning is removed from every source. Without one, only the top layer's
        meanings are: the user's own and imported, else the bundled, else NCBI's.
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
        """Remember that this is no name. No name that the KB has is removed."""
        self.keep_rejected(digest(name_key(text)))

    def keep_rejected(self, digested: str) -> None:
        """Repeat a rejection that was made in another KB."""
        self._writer.remove([rejection(digested)])

    def snapshot(self, *texts: str) -> Snapshot:
        """Take one before these names are added or rejected, to be able to undo that."""
        names = self.kb.with_keys(self._users_names(*texts))
        return Snapshot(texts, names, self._writer.rejections_among(self._digests(*texts)))

    def restore(self, snapshot: Snapshot) -> None:
        """Undo what was added or rejected since, for the snapshot's names alone."""
        texts, names, rejections = snapshot
        if (now := self._users_names(*texts)) != [name for name, _ in names]:
            self._writer.restore_names(names, list(map(self._inflected, now)))
        self._writer.drop_rejections(self._digests(*texts))
        self._writer.remove(map(rejection, rejections))

    def _inflected(self, name: Name) -> Inflected:
        """With the plurals of its own language."""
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
    """The code that a new name gets for a query. An unknown or ambiguous taxon is refused."""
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


@contextmanager
def editing(
    path: Path | str | None = None, language: Language | str | None = None
) -> Iterator[Editor]:
    """Change a KB; by default the user's own, which starts as a copy of the core.

    A `KnowledgeBase` opened afterwards has the changes. If the block fails, none is made.
    New names are in `language`, and take its plurals.
    """
    with rewriting(editable(path)) as database, editor_of(database, language) as editor:
        yield editor


def editable(path: Path | str | None) -> Path:
    """The file that edits go to. A KB that cannot be changed is refused."""
    if path is not None and Path(path).resolve() == CORE.resolve():
        raise TaxalinkError(f"{path}: this is the package's own core. Leave out --kb.")
    target = Path(path or user_kb())
    if path is None and default_kb() == CORE:
        target.parent.mkdir(parents=True, exist_ok=True)
        target.touch()
    else:
        open_kb(target).close()
    check_writable(target)
    return target


@contextmanager
def editor_of(database: Database, language: Language | str | None) -> Iterator[Editor]:
    """Edit a database that is in a transaction. An empty one first becomes the core."""
    # The only import from a higher layer: a taxon may be in any form that `kb[...]` takes.
    from taxalink.pipeline.knowledge_base import KnowledgeBase

    if not database.value("PRAGMA user_version"):
        renew(database)
    yield Editor(KnowledgeBase(database, language))
    Writer(database).seal()


def clean_name(text: str) -> str:
    """A name as it is stored. Text that cannot be one is refused."""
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
