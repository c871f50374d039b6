"""Choosing the column of a table that has the notes, and the one that has their ids."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from taxalink.core.tokens import name_key
from taxalink.formats.extraction import repaired
from taxalink.formats.header import Fit
from taxalink.formats.sheets import SEPARATORS, Dialect
from taxalink.support.errors import TaxalinkError

BY_ROW = "#"
# Patterns of folded headings, the most certain first.
_PLAIN_TEXT = re.compile("text|texto")
_NOTES = (
    "notes?|notas?|reports?|informes?|evolucion|evolutivo|anamnesis|epicrisis|content|contenido"
    "|body|cuerpo|comentarios?|observacion(es)?|comments?|narrative|historia|curso"
)
_OF = "( (de|del|de la|of))?"
_TEXT = re.compile(
    rf"(clinical |progress )?({_NOTES})({_OF} ((clinic|medic)[oa]s?|alta|enfermeria|evolucion))?"
    rf"|((free|full|raw|clean|plain|clinical|doc|document|{_NOTES}) )?(text|texto)"
    rf"({_OF} (libre|completo|plano|original|clinico|documento|raw|es|\d|{_NOTES}))?"
    "|enfermedad actual|juicio clinico|motivo de consulta"
)
_WITH_TEXT = re.compile(
    r"(?!.*\b(sin|con|no|ver|tipo|type|id|fecha|longitud|length)\b)(\w+ ){0,2}texto?( \w+){0,2}"
)
_ID = (
    re.compile("id|filename|(note|report|doc|document) id|id (de )?(nota|informe|documento)"),
    re.compile(r"(\w+ ){0,2}(id|identificador)( \w+){0,2}"),
    re.compile("file|archivo|fichero|episodio|caso|numero|nhc"),
)
# Columns whose cells may be long, but are not notes.
_DESCRIPTIVE = re.compile(
    r"(tipo|type|servicio|unidad|ward|planta|nombre|name|paciente|patient|hospital|centro|autor"
    r"|medico|fecha|date|titulo|title|genre|direccion)( \w+)*"
)
_WORD = re.compile(r"(?<!\S)\S*?[^\W\d_]\S*")
_JSON = re.compile(r'[\ufeff\s]*(\[\s*)?\{\s*"[^"\n]{1,100}"\s*:')
_ASIDE = re.compile("comentarios?|observacion(es)?|comments?")
_OMOP_NOTE = {"note id", "note text"}  # the standard says what its other columns hold
_PROSE = 4  # words in a cell, on average
_LONGEST_HEADING = 200


@dataclass(frozen=True)
class TableOptions(Dialect):
    """A dialect, with the column headings that the user gave. Missing ones are detected."""

    text: str | None = None
    id: str | None = None
    keep: tuple[str, ...] = ()
    """The headings of the columns to keep as each note's metadata."""

    def fit(self, header: Sequence[str]) -> Fit:
        """Return how well a row serves as the header of a table of notes."""
        texts, ids = self._matches(header)
        if not texts:
            return Fit.NONE
        keys = _keys(header)
        alone = sum(map(bool, keys)) == 1 and _PLAIN_TEXT.fullmatch(keys[texts[0]])
        usual = _TEXT.fullmatch(keys[texts[0]]) and ids
        return Fit.NAMED if self.text else Fit.SURE if usual or alone else Fit.POSSIBLE

    def choose(
        self, header: Sequence[str], sample: Sequence[Sequence[object]], file: object
    ) -> tuple[int, int | None]:
        """Return the positions of the text and the id. The id's is None if rows are numbered."""
        texts, ids = self._matches(header)
        if not texts:
            raise self.no_text(file)
        keys = _keys(header)
        if not self.text:
            texts = [at for at in texts if not _is_numbers(sample, at)] or texts
            if len(texts) == 1 and not _OMOP_NOTE.issubset(keys):
                texts += _rivals(keys, sample, texts[0], [*ids, *self.kept(header, file).values()])
        if len(texts) > 1:
            listed = " and ".join(self.called(header, at) for at in sorted(texts))
            alike = len({header[at].strip() for at in texts}) == 1
            remedy = "Rename one" if alike else "Give --text-column with its heading"
            raise TaxalinkError(f"{file}: several columns may have the notes: {listed}. {remedy}.")
        filled = sum(bool(cell.strip()) for cell in header)
        # In "Pérez,Nota,SARM", a column of single words is the kind of document.
        uncertain = self.fit(header) == Fit.POSSIBLE and not _PLAIN_TEXT.search(keys[texts[0]])
        if uncertain and filled > 2 and 0 < _words(sample, texts[0]) <= 1:
            raise self.no_text(file)
        if self.id == BY_ROW or (not self.id and filled == 1):
            return texts[0], None
        if len(ids) != 1 or ids == texts:
            cause = (
                f"no other column is called {self.id!r}, or several are"
                if self.id
                else "it is not clear which column has the notes' ids"
            )
            raise TaxalinkError(
                f"{file}: {cause}. Give --id-column NAME, or --id-column '{BY_ROW}' to number "
                "the rows."
            )
        return texts[0], ids[0]

    def kept(self, header: Sequence[str], file: object) -> dict[str, int]:
        """Return the position of each column to keep."""
        remedy = "Give --keep once for each column, with its heading."
        return {heading: column_called(header, heading, file, remedy) for heading in self.keep}

    def has_id(self, header: Sequence[str]) -> bool:
        return bool(self.id or self._matches(header)[1])

    def called(self, header: Sequence[str], at: int) -> str:
        """Name a column in a message: by its heading if that cannot be note text, or by number."""
        key = _keys(header)[at]
        given = key in (name_key(self.text or ""), name_key(self.id or "")) and key
        usual = any(heading.fullmatch(key) for heading in (_TEXT, _ID[0], _ID[2]))
        sure = self.fit(header) >= Fit.SURE and _ID[1].fullmatch(key)
        return repr(header[at].strip()) if given or usual or sure else f"column {at + 1}"

    def no_text(self, file: object) -> TaxalinkError:
        wanted = repr(self.text) if self.text else "'text', 'texto' or the like"
        return TaxalinkError(
            f"{file}: no column is called {wanted}. Give --text-column with the heading of the "
            "one that has the notes, or add a header if there is none."
        )

    def _matches(self, header: Sequence[str]) -> tuple[list[int], list[int]]:
        """Return the positions that may have the text, and those that may have the id."""
        given = columns_called(header, self.id) if self.id else []
        keys = ["" if at in given else key for at, key in enumerate(_keys(header))]
        texts = (
            columns_called(header, self.text)
            if self.text
            else _likeliest(keys, (_PLAIN_TEXT, _TEXT, _WITH_TEXT))
        )
        others = ["" if at in texts else key for at, key in enumerate(keys)]
        ids = given if self.id else _likeliest(others, _ID)
        filled = [at for at, cell in enumerate(header) if cell.strip()]
        sure = ids if self.id else _likeliest(others, _ID[:1])
        if not texts and not self.text and len(filled) == 2 and len(sure) == 1:
            texts = [at for at in filled if at not in ids and not _DESCRIPTIVE.fullmatch(keys[at])]
        return texts, ids


def table_suffix(text: str) -> str | None:
    """Return ".jsonl" or ".csv" if the text clearly begins as such a table, and otherwise None."""
    first, _, rest = text.lstrip("\ufeff \r\n").partition("\n")
    if _JSON.match(text):
        return ".jsonl"
    for separator in SEPARATORS if len(first) < 10 * _LONGEST_HEADING and rest else ():
        cells = first.split(separator)
        if cells[1:] and any(map(_is_id, cells)):
            row = rest[: 10 * _LONGEST_HEADING].partition("\n")[0].split(separator)
            numbered = _is_id(cells[0]) and len(row) >= len(cells) and row[0].strip('" ').isdigit()
            if numbered or TableOptions().fit(cells) == Fit.SURE:
                return ".csv"
    return None


def _is_id(cell: str) -> bool:
    return len(cell) < 40 and any(tier.fullmatch(_keys([cell])[0]) for tier in _ID)


def _keys(header: Sequence[str]) -> list[str]:
    words = (re.sub("(?<=[a-z])(?=[A-Z])", " ", cell[:_LONGEST_HEADING]) for cell in header)
    return [name_key(repaired(heading)) for heading in words]


def id_heading(header: Sequence[str]) -> str | None:
    """Return the heading that most likely has the notes' ids, if there is one."""
    return next((header[at] for at in _likeliest(_keys(header), _ID)), None)


def columns_called(header: Sequence[str], heading: str) -> list[int]:
    """Return the positions of a heading. With no exact match, ignore case and accents."""
    key = name_key(heading)
    exact = [at for at, cell in enumerate(header) if cell.strip() == heading.strip()]
    alike = (key and name_key(cell[:_LONGEST_HEADING]) == key for cell in header)
    return exact or [at for at, same in enumerate(alike) if same]


def column_called(header: Sequence[str], heading: str, file: object, remedy: str) -> int:
    """Return the position of a heading, which must occur exactly once."""
    if len(places := columns_called(header, heading)) != 1:
        cause = "several columns are" if places else "no column is"
        raise TaxalinkError(f"{file}: {cause} called {heading!r}. {remedy}")
    return places[0]


def _likeliest(keys: Sequence[str], tiers: Sequence[re.Pattern[str]]) -> list[int]:
    """Return the positions that match the first pattern to have any match."""
    found = ([at for at, key in enumerate(keys) if tier.fullmatch(key)] for tier in tiers)
    return next(filter(None, found), [])


def _is_numbers(sample: Sequence[Sequence[object]], at: int) -> bool:
    return any(at < len(row) and row[at] for row in sample) and not _words(sample, at)


def _words(sample: Sequence[Sequence[object]], at: int) -> float:
    """Return the mean number of words in a column's cells, over the cells that have any."""
    cells = (row[at] for row in sample if at < len(row))
    counts = [len(_WORD.findall(cell[:10_000])) for cell in cells if isinstance(cell, str)]
    return sum(counts) / max(1, sum(map(bool, counts)))


def _rivals(
    keys: Sequence[str], sample: Sequence[Sequence[object]], text: int, others: list[int]
) -> list[int]:
    """Return the columns, except `others`, whose first rows look as much like notes as `text`'s."""
    words = partial(_words, sample)
    # A title that every row repeats is no note, and remarks may be about another column.
    constant = len(sample) > 1 and len({str(row[text : text + 1]) for row in sample}) == 1
    weak = (constant or _ASIDE.fullmatch(keys[text])) and not _PLAIN_TEXT.fullmatch(keys[text])

    def rival(at: int) -> bool:
        if weak and words(at) > 1 and not _DESCRIPTIVE.fullmatch(keys[at]):
            return True
        if _TEXT.fullmatch(keys[at]):
            return words(at) >= min(_PROSE, words(text) + 0.01)
        # A column with any other heading must have more words than the chosen text column.
        ahead = 2 if _PLAIN_TEXT.fullmatch(keys[text]) else 1
        longer = words(at) > ahead * words(text) and words(at) >= _PROSE / (1 + (ahead == 1))
        return longer and not _DESCRIPTIVE.fullmatch(keys[at])

    return [at for at in range(len(keys)) if at != text and at not in others and rival(at)]
