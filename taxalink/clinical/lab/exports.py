"""A laboratory's export of isolates, with a row for each isolate or for each of its drugs.

Each isolate becomes a short note in a fixed form, so that it is stored, skipped and searched as
any note is. `pipeline.isolates` reads that form back.
"""

import hashlib
import logging
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from taxalink.clinical.lab.drugs import drug_called
from taxalink.core import Susceptibility
from taxalink.core.tokens import name_key
from taxalink.formats.columns import column_called
from taxalink.formats.notes import Notes
from taxalink.formats.roles import DATE, PATIENT, WARD, cell_key, column_for
from taxalink.formats.source import Source
from taxalink.formats.table import Row, Table, read_table
from taxalink.formats.tally import Tally
from taxalink.support.files import require

log = logging.getLogger(__name__)

TITLE = "Isolate from a laboratory's export\n"
ORGANISM, SPECIMEN, MECHANISM, OUTCOME = "organism", "specimen", "mechanism", "outcome"

_ORGANISMS = (
    *("microorganismo", "microorganism", "microorganisme", "organism", "organismo", "germen"),
    *("organism name", "microorganismo aislado", "species", "especie", "pathogen", "patogeno"),
    *("identificacion final", "identificacion", "bacteria", "mo", "aislamiento", "aislado"),
    "isolate",
)
_HEADINGS = {
    "request": r"(n|no|num|numero|id|cod|codigo)? ?(de )?(peticion?|solicitud|orden|laboratorio)"
    r"|(n|no|num|numero|id|cod|codigo) ?(de )?(muestra|mostra)|accession( no| number)?|id"
    r"|(sample|specimen|spec|lab|order|request) ?(id|no|num|number)|request|order",
    "number": r"(n|no|num|numero) (de )?(aislado|aislamiento)|isolate (no|number|id)",
    SPECIMEN: r"(tipo (de )?)?(muestra|mostra)|(specimen|sample|spec)( type| source)?|source|site",
    "drug": r"antibiotic[oa]?|antimicrobi(al|ano|a)|farmaco|drug|agent|atb",
    "result": r"interpretaci(on|o)|interpretation|interp|sir|rsi|categoria|category|sensibilidad"
    r"|susceptibility|resultado|resultat|result",
}
_MECHANISMS = re.compile(
    r"(mecanismos?|mecanismes?|mechanisms?|fenotipo|phenotype|marcador(es)?|markers?|gen(es?)?)"
    r"( de resistencias?)?|resistance( mechanisms?| markers?)?|resistencias?|observaciones"
    r"|comentarios?|comments?"
)
_TESTS = re.compile(
    r"blee|esbl|carbapenemas[ae]s?|mrsa|sarm|vre|erv|mec ?[ac]|van ?[ab]|kpc|ndm|vim|oxa 48|[mx]dr"
)
_POSITIVE = re.compile(r"\++|pos\w*|s[ií]|yes|y|true|x|1|r|detect(ed|ad[oa])", re.IGNORECASE)
_RESULTS = {
    Susceptibility.INTERMEDIATE: re.compile(r"\b(i|sdd|ei|intermedi\w+|increased|incrementada)\b"),
    Susceptibility.RESISTANT: re.compile(r"\b(r|res|resist[ae]nte?)\b"),
    Susceptibility.SUSCEPTIBLE: re.compile(r"(?<!non )(?<!no )\b(s|sens\w*|susceptible)\b"),
}
_UNKNOWN = "Isolates left out because the KB lacks their organism. Add it with 'kb add'"
_METHOD = re.compile(r"_(?:[A-Z]{2}[\d.]*|SIR)$")  # as in WHONET's MEM_ND10


def is_isolate(text: str) -> bool:
    return text.startswith(TITLE)


def unnumbered(name: str) -> str:
    """Return the name of the first of a sample's alike isolates, which are numbered by row."""
    return re.sub(r"-\d\d?$", "", name)


def read_exports(paths: Sequence[Path], keep: Sequence[str], knows: Callable[[str], bool]) -> Notes:
    """Return the isolates of some files as notes. Of one that several have, the last counts.

    `knows` says whether a cell names an organism, so that the others can be reported.
    """
    sources = {each.name: each for path in paths for each in Export(path, keep).sources(knows)}
    notes = Notes(sources.values(), nightly=True)
    notes.inputs, notes.in_memory = list(paths), False
    return notes


@dataclass
class _Isolate:
    first: Row
    mechanisms: dict[str, None] = field(default_factory=dict)
    results: list[tuple[str, Susceptibility]] = field(default_factory=list)


class Export:
    """The isolates of one file. The constructor says which columns it takes."""

    def __init__(self, path: Path, keep: Sequence[str] = ()) -> None:
        lacking = "no column is called organism, microorganismo, germen or the like. Rename it."
        table = read_table(require(path), {ORGANISM: _ORGANISMS}, ragged=True, lacking=lacking)
        self._rows, headings = table.rows, [h for h in table.headings if h]
        self._columns = {role: _column(pattern, headings) for role, pattern in _HEADINGS.items()}
        # CIP may be ciprofloxacin or a patient's card, and GEN gentamicin or a gene.
        named = ((h, drug_called(_METHOD.sub("", h))) for h in headings)
        drugs = {h: drug.name for h, drug in named if drug and self._has_results(h)}
        free = [h for h in headings if h not in drugs]
        roles = {role: column_for(role, free) for role in (PATIENT, DATE, WARD)}
        self._patient, self._date = roles[PATIENT] or "", roles[DATE] or ""
        asked = (headings[column_called(headings, h, path, "Check --keep.")] for h in keep)
        self.kept = list(dict.fromkeys([*filter(None, roles.values()), *asked]))
        self._is_long = bool(self._columns["drug"] and self._columns["result"])
        others = [h for h in headings if h not in (ORGANISM, *self.kept, *self._columns.values())]
        self._mechanisms = [h for h in others if h in free and _is_of_a_mechanism(h)]
        self._outcome = "" if self._is_long else self._columns["result"]
        self._drugs = {} if self._is_long else {h: drugs[h] for h in others if h in drugs}
        self._unread = Tally()
        self._tell(table, roles, [h for h in others if h not in (*self._mechanisms, *self._drugs)])

    def sources(self, knows: Callable[[str], bool]) -> Iterator[Source]:
        isolates: dict[tuple[str, int], _Isolate] = {}
        seen, last = Counter[str](), None
        for row in self._rows:
            if row.overflows:
                raise row.error("it has more cells than the header. Quote the cell that was split.")
            if not (last and self._continues(last.first, row)):
                if not row[ORGANISM]:
                    self._unread.add("Rows left out because they have no organism", row.place)
                    last = None
                    continue
                name = self._name(row)
                seen[name] += not self._is_long
                last = isolates.setdefault((name, seen[name]), _Isolate(row))
            self._add(last, row)
        for each in isolates.values():
            if (each.results or each.mechanisms) and not knows(each.first[ORGANISM]):
                self._unread.add(_UNKNOWN, each.first.place)
        self._unread.log()
        for (name, number), isolate in isolates.items():
            row = isolate.first
            metadata = {heading: row[heading] or None for heading in self.kept}
            name += f"-{number}" * (number > 1)
            yield Source(name, row.place, self._text(isolate), metadata=metadata)

    def _continues(self, first: Row, row: Row) -> bool:
        """Return whether a row for a drug leaves blank what its isolate's first row has said."""
        about = self._patient, self._date, *map(self._columns.get, ("request", "number", SPECIMEN))
        same = all(row[name] in ("", first[name]) for name in (ORGANISM, *filter(None, about)))
        return self._is_long and same and bool(row[self._columns["drug"]])

    def _has_results(self, heading: str) -> bool:
        cells = {name_key(row[heading]) for row in self._rows} - {""}
        return not cells or any(said.search(cell) for cell in cells for said in _RESULTS.values())

    def _name(self, row: Row) -> str:
        """Return an id that is the same in every export of an isolate, and names no patient."""
        request, number, specimen = (row[self._columns[c]] for c in ("request", "number", SPECIMEN))
        day = row[self._date].partition(" ")[0] if not request else ""
        parts = cell_key(row[self._patient]), day, cell_key(specimen), number
        organism = "" if number else name_key(row[ORGANISM])  # a numbered one may be renamed
        digest = hashlib.sha256(repr([*parts, organism]).encode()).hexdigest()
        return "-".join(["lab", *name_key(request).upper().split(), digest[:10]])

    def _add(self, isolate: _Isolate, row: Row) -> None:
        cells = [(drug, row[heading]) for heading, drug in self._drugs.items()]
        tests = [(heading, row[heading]) for heading in self._mechanisms]
        if self._is_long and (written := row[self._columns["drug"]]):
            result = row[self._columns["result"]]
            if _TESTS.fullmatch(name_key(written)):
                tests.append((written, result))
            elif drug := drug_called(written):
                cells.append((drug.name, result))
            else:
                self._unread.add("Results left out because their drug is not known", row.place)
        for name, cell in ((name, cell) for name, cell in cells if cell.strip("-. ")):
            key = name_key(cell) if name != "cefoxitin" or not _POSITIVE.fullmatch(cell) else "r"
            if value := next((v for v, said in _RESULTS.items() if said.search(key)), None):
                isolate.results.append((name, value))
            else:
                self._unread.add("Results left out because they are not S, I or R", row.place)
        for heading, cell in ((heading, cell) for heading, cell in tests if cell.strip("-0. ")):
            if not _TESTS.fullmatch(name_key(heading)):
                isolate.mechanisms[cell] = None
            else:
                isolate.mechanisms[
                    heading if _POSITIVE.fullmatch(cell) else f"{heading}: {cell}"
                ] = None

    def _text(self, isolate: _Isolate) -> str:
        row = isolate.first
        fields = [
            (ORGANISM, row[ORGANISM]),
            (SPECIMEN, row[self._columns[SPECIMEN]]),
            (OUTCOME, row[self._outcome] if self._outcome else ""),
            *((MECHANISM, each) for each in isolate.mechanisms),
            *sorted(set(isolate.results)),
        ]
        return TITLE + "".join(f"{k}: {' '.join(v.split())}\n" for k, v in fields if v)

    def _tell(self, table: Table, roles: dict[str, str | None], unread: Iterable[str]) -> None:
        if not (self._is_long or self._drugs or self._mechanisms):
            log.warning("%s: no column has a drug's results or a mechanism.", table.path)
        used = {k: v for k, v in self._columns.items() if self._is_long or k != "drug"}
        taken = [f"{role} in {heading}" for role, heading in (roles | used).items() if heading]
        for what, headings in (("drugs", self._drugs), ("mechanisms", self._mechanisms)):
            taken += [f"{what} in {', '.join(headings)}"] * bool(headings)
        rest = f" Not read: {', '.join(unread)}." * bool(unread)
        log.info("%s: isolates, with %s.%s", table.path, "; ".join(taken), rest)
        if lacking := [role for role in (PATIENT, DATE) if not roles[role]]:
            log.warning(
                "%s: no column has a usual heading for: %s.", table.path, ", ".join(lacking)
            )


def _column(pattern: str, headings: Iterable[str]) -> str:
    """Return the heading that matches a pattern, the one that is not a mere "result" first."""
    found = [heading for heading in headings if re.fullmatch(pattern, name_key(heading))]
    return min(
        found, key=lambda heading: name_key(heading).startswith(("result", "id")), default=""
    )


def _is_of_a_mechanism(heading: str) -> bool:
    key = name_key(heading)
    return bool(_MECHANISMS.fullmatch(key) or _TESTS.fullmatch(key))
