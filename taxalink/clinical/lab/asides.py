"""The parts of a laboratory's report that are no findings: legends, titles, controls and advice."""

from collections.abc import Iterator, Mapping
from itertools import pairwise

from taxalink.clinical.context.reader import Reader
from taxalink.clinical.lab.answers import beside
from taxalink.clinical.lab.cutoffs import Part, measured
from taxalink.clinical.lab.outcomes import Outcome
from taxalink.clinical.lab.sheet import Cell, Kind, Row, Sheet, Subject
from taxalink.clinical.lab.specimens import Specimens
from taxalink.core import Assertion, Resistance, Status, Susceptibility
from taxalink.threads import cached_property

_FEWEST_ROWS = 3  # in a report
_MOST_PROSE = 0.5  # of a report's rows
_LONGEST_DEFINITION = 9  # tokens from an abbreviation to the word that it stands for
_FEWEST_IN_ADVICE = 6  # words
_MOST_OTHER_WORDS = 3  # beside an isolate in the row that reports it
_OF_AN_ISOLATE = ("organism_label", "growth", "positive", "between", "sampled", "result_label")


class Asides:
    def __init__(self, sheet: Sheet, specimens: Specimens, *, organisms: bool) -> None:
        self._sheet, self._specimens, self._organisms = sheet, specimens, organisms

    @cached_property
    def is_report(self) -> bool:
        """Whether the note is a laboratory's own report, and no clinician's note."""
        rows = self._sheet.rows
        prose = sum(row.is_prose for row in rows) > _MOST_PROSE * len(rows)
        if prose or len(rows) < _FEWEST_ROWS or not self._organisms:
            return False
        if any(row.begins_clinical_section for row in rows):
            return False
        headings = filter(None, map(self._specimens.above, rows))
        titled = any(each.labelled or not each.cell.row.subjects for each in headings)
        return titled or any(row.is_split and row.values for row in rows)

    @cached_property
    def legends(self) -> set[Row]:
        """The rows that explain abbreviations or cut-offs: "BLEE = betalactamasa de espectro…"."""
        legends, signs = set(), {"="}
        for row in (row for row in self._sheet.rows if row.subjects):
            if any(_defines(cell, signs) for cell in row.cells) or _gives_limits(row):
                legends.add(row)
            if not row.is_prose and row.values:
                signs = {"=", ":"}  # above the results, a colon is that of a field
        return legends

    def is_general(self, mention: Subject, read: Outcome) -> bool:
        """Whether a mention is in a legend, a laboratory's name, a control or a piece of advice."""
        cell, start = mention.cell, mention.tokens.start
        if mention.row in self.legends or (
            len(mention.tokens) == 1 and cell.lists("discipline", start)
        ):
            return True
        if read.assertion != Assertion.AFFIRMED or not self.is_report:
            return False
        is_control = any(each.find("control_strain") for each in mention.row.cells)
        in_letterhead = any(tokens.stop == start for tokens in cell.find("department"))
        return is_control or (not read.values and (in_letterhead or self.is_advice(mention)))

    def is_advice(self, subject: Subject) -> bool:
        """Whether a report's sentence speaks of the subject after a word such as "should"."""
        cell = subject.cell
        if not self.is_report or len(cell.words()) < _FEWEST_IN_ADVICE:
            return False
        return any(tokens.start < subject.tokens.start for tokens in cell.find("advice"))

    def unsupported(self, outcomes: Mapping[Subject, Outcome]) -> set[Subject]:
        """Return a report's mentions that have no result, and do not stand as an isolate does."""
        if not self.is_report:
            return set()
        silent = (m for m, read in outcomes.items() if not (read.words or read.values))
        found = {mention for mention in silent if not _stands_as_isolate(mention)}
        # Where nothing else is reported, they may be all that the report has to say.
        stated = any(m not in found and m.cell.has_organism for m in outcomes)
        negative = any(
            v.meaning == Assertion.NEGATED for row in self._sheet.rows for v in row.values
        )
        return found if stated or negative else set()


def vaccine_words(mention: Subject, reader: Reader) -> str | None:
    """Return the words by which a test's row puts its result down to a vaccine."""
    if not mention.row.is_split:
        return None
    for other in mention.cell.of(Kind.MENTION):  # "Hepatitis B, anti-HBs"
        same = other is not mention and other.target.code == mention.target.code
        cue = reader.decide("status", other.target) if same else None
        if cue and cue.category == Status.PREVENTION and cue.is_in_segment:
            return reader.written(cue)
    cells = (cell for cell in beside(mention) if not cell.find("no"))
    found = [tokens for cell in cells for tokens in cell.find("vaccinated")]
    return mention.row.sheet.text(found[0]) if found else None


def _stands_as_isolate(mention: Subject) -> bool:
    """Whether little but a label, a count or other isolates is around the mention."""
    cell, start = mention.cell, mention.tokens.start
    keys = mention.row.sheet.keys
    labels = [*mention.row.cells[max(0, cell.number - 1) : cell.number], cell]
    if any(each.begins("test_label") and not each.find("sampled") for each in labels):
        return False
    if cell.begins("test_label") and ":" not in keys[cell.tokens.start : start]:
        return False
    named = {at for subject in cell.subjects for at in subject.tokens}
    named.update(at for value in cell.values for at in value.tokens)
    others = [
        at
        for at in cell.words()
        if at not in named and not cell.only(*_OF_AN_ISOLATE, start=at, stop=at + 1)
    ]
    colon = max((at for at in range(cell.tokens.start, start) if keys[at] == ":"), default=None)
    before = [at for at in others if (colon or -1) < at < start]
    if cell.find("advice") and len(cell.words()) >= _FEWEST_IN_ADVICE and mention.row.is_prose:
        return False
    if colon is not None or mention.row.is_prose or mention.cell.number:
        return len(before) <= (_MOST_OTHER_WORDS if colon is not None else 1)
    is_title = (
        not any(
            row.subjects or row.values for row in mention.row.sheet.rows[: mention.row.number][-3:]
        )
        and mention.row.number < 2
    )
    return len(before) <= _MOST_OTHER_WORDS and not (is_title and others)


def _defines(cell: Cell, signs: set[str]) -> bool:
    """Whether a cell has an abbreviation, one of the signs, and then the same thing in words."""
    if signs.isdisjoint(cell.keys):
        return False
    sheet = cell.row.sheet
    for (short, meaning), (long, other) in pairwise(sorted(_terms(cell), key=lambda t: t[0].start)):
        between = sheet.keys[short.stop : long.start]
        is_short = len(short) <= 3 and sheet.note.tokens.texts[short.start].isupper()
        if is_short and meaning == other and len(between) <= _LONGEST_DEFINITION:
            sign = signs.intersection(between[:2])
            if "=" in sign or (sign and not _gives_result(cell, short)):
                return True
    return False


def _gives_result(cell: Cell, label: range) -> bool:
    """After a colon there may be a result instead: "EPC: Klebsiella productora de carbapenemasa"."""
    taxa = {m.target.code.taxids for m in cell.of(Kind.MENTION) if m.target.code}
    of_marker = any(marker.tokens.start == label.start for marker in cell.of(Kind.MARKER))
    worded = any(isinstance(value.meaning, Assertion) for value in cell.values)
    return worded or (of_marker and len(taxa) > 1)


def _terms(cell: Cell) -> Iterator[tuple[range, object]]:
    """Yield the words that may be defined or may define, each with what it means."""
    for marker in cell.of(Kind.MARKER):
        if marker.about.table != "enzyme":
            yield marker.tokens, marker.about.rule.category
    for drug in cell.of(Kind.DRUG):  # "SARM" is defined by a drug, which names its kind
        yield drug.tokens, drug.about.name if drug.about.name in set(Resistance) else drug.about
    if not cell.has(Kind.DRUG):
        verdicts = (value for value in cell.values if isinstance(value.meaning, Susceptibility))
        yield from ((value.tokens, value.meaning) for value in verdicts)


def _gives_limits(row: Row) -> bool:
    """Whether a row has a test's cut-offs and no value: "VHC: negativo <0,8; positivo >1"."""
    if {"<", ">", "≤", "≥"}.isdisjoint(row.keys):
        return False
    read = measured([Part(cell, cell.tokens) for cell in row.cells])
    return len(read.limits) > 1 and not (read.numbers or read.results)
