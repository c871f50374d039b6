"""Which column of a table has the notes, and which their ids."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from taxalink.corpus.tokens import name_key
from taxalink.errors import TaxalinkError

BY_ROW = "#"
# Folded headings, the surest first. One that ends in * may be a word of a longer heading.
_TEXT = (
    "text, texto",
    "text*, texto*",
    "note, notes, nota, notas, clinical note, nota clinica, report, informe, informe clinico, "
    "evolucion, evolutivo, content, contenido, body, comentario, comentarios, observaciones",
)
_ID = (
    "id, filename, note id, id nota, report id, id informe, doc id, document id, id documento",
    "id*, identificador*",
    "file, archivo, fichero, episodio, caso, numero, nhc",
)
_MOST_WORDS = 4


@dataclass(frozen=True)
class Columns:
    """The headings that the user gave. The others are looked for."""

    text: str | None = None
    id: str | None = None

    def matches(self, header: Sequence[str]) -> tuple[list[int], list[int]]:
        """The columns that may have the text, and those that may have the id."""
        keys = [name_key(cell[:200]) for cell in header]
        texts = _named(header, self.text) if self.text else _likeliest(keys, _TEXT)
        others = ["" if at in texts else key for at, key in enumerate(keys)]
        ids = _named(header, self.id) if self.id else _likeliest(others, _ID)
        filled = [at for at, cell in enumerate(header) if cell.strip()]
        sure = ids if self.id else _likeliest(others, _ID[:1])
        if not texts and not self.text and len(filled) == 2 and len(sure) == 1:
            texts = [at for at in filled if at not in ids]
        return texts, ids

    def choose(self, header: Sequence[str], path: Path) -> tuple[int, int | None]:
        """The text's column, and the id's unless the rows are to be numbered."""
        texts, ids = self.matches(header)
        if not texts:
            raise self.no_text(path)
        filled = [cell.strip() for cell in header if cell.strip()]
        listed = f"The columns are {', '.join(map(repr, filled))}."
        if len(texts) > 1:
            raise TaxalinkError(
                f"{path}: several columns may have the notes. Give --text-column. {listed}"
            )
        if self.id == BY_ROW or (not self.id and len(filled) == 1):
            return texts[0], None
        if len(ids) != 1 or ids == texts:
            cause = (
                f"no other column is called {self.id!r}, or several are"
                if self.id
                else "it is not clear which column has the notes' ids"
            )
            raise TaxalinkError(
                f"{path}: {cause}. Give --id-column NAME, or --id-column '{BY_ROW}' to number "
                f"the rows. {listed}"
            )
        return texts[0], ids[0]

    def no_text(self, path: Path) -> TaxalinkError:
        # It lists no columns, since the row taken for a header may be a patient's.
        wanted = repr(self.text) if self.text else "'text', 'texto' or the like"
        return TaxalinkError(
            f"{path}: no column is called {wanted}. Give --text-column with the heading of the "
            "one that has the notes."
        )


def _named(header: Sequence[str], heading: str) -> list[int]:
    key = name_key(heading)
    exact = [at for at, cell in enumerate(header) if cell.strip() == heading.strip()]
    return exact or [at for at, cell in enumerate(header) if key and name_key(cell[:200]) == key]


def _likeliest(keys: Sequence[str], tiers: Sequence[str]) -> list[int]:
    for tier in (set(tier.split(", ")) for tier in tiers):
        found = [
            at
            for at, key in enumerate(keys)
            if key in tier
            or (key.count(" ") < _MOST_WORDS and any(f"{word}*" in tier for word in key.split()))
        ]
        if found:
            return found
    return []
