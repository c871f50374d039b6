"""The parts of a laboratory's report that are no findings: legends, titles, controls and advice."""

from collections.abc import Container, Iterator, Mapping
from itertools import pairwise

from taxalink.clinical.context.reader import Reader
from taxalink.clinical.lab.answers import beside
from taxalink.clinical.lab.cutoffs import Part, measured
from taxalink.clinical.lab.headings import Headings
from taxalink.clinical.lab.outcomes import Outcome
from taxalink.clinical.lab.sheet import Cell, Kind, Row, Sheet, Subject
from taxalink.clinical.lab.specimens import Specimens
from taxalink.clinical.lab.subjects import taxa_of
from taxalink.core import Assertion, Code, Resistance, Status, Susceptibility
from taxalink.threads import cached_property

_FEWEST_ROWS = 3  # in a report
_MOST_PROSE = 0.5  # of a report's rows
_LONGEST_DEFINITION = 9  # tokens from an abbreviation to the word that it stands for
_FEWEST_IN_ADVICE = 6  # words
_MOST_OTHER_WORDS = 3  # beside an isolate in the row that reports it
_TITLE_ROWS = 2
_GROUPS = ("family", "order")
_OF_AN_ISOLATE = ("organism_label", "growth", "positive", "between", "sampled", "result_label")


class Asides:
    def __init__(self, sheet: Sheet, specimens: Specimens, *, organisms: bool) -> None:
        self._sheet, self._specimens, self._organisms = sheet, specimens, organisms

    @cached_property
    def is_report(self) -> bool:
        """Whether the note is a laboratory's own report, and no clinician's note."""
        rows = self._sheet.rows
        if sum(row.begins_line for row in rows) < _FEWEST_ROWS or not self._organisms:
            return False
        if any(row.begins_clinical_section for row in rows):
            return False
        top = (row for row in rows[:_TITLE_ROWS] if not (row.is_prose or ":" in row.keys))
        if any(cell.find("report") for row in top for cell in row.cells):
            return True
        if sum(row.is_prose for row in rows) > _MOST_PROSE * len(rows):
            return False
        headings = filter(None, map(self._specimens.above, rows))
        titled = any(each.labelled or not each.cell.row.subjects for each in headings)
        listed = (row for row in rows if row.values and (":" in row.keys or not row.is_prose))
        return titled or any(
            row.is_split or (row.cells[0].has(Kind.DRUG) and not row.has_organism) for row in listed
        )

    @cached_property
    def _remarks(self) -> set[Row]:
        """The sentences below a result that give advice about some organism that was not found."""
        remarks, seen, answered = set(), set[frozenset[int]](), False
        for row in self._sheet.rows:
            cell = row.cells[0]
            named = [
                taxa_of(m) for m in row.subjects if m.kind == Kind.MENTION and m.cell.has_organism
            ]
            is_long = not row.is_split and len(cell.words()) > _FEWEST_IN_ADVICE
            if answered and is_long and named and named[0] not in seen and cell.find("advice"):
                remarks.add(row)
            seen.update(named)
            answered = answered or bool(row.values or cell.find("growth"))
        return remarks

    @cached_property
    def legends(self) -> set[Row]:
        """The rows that explain abbreviations or cut-offs: "BLEE = betalactamasa de espectro…"."""
        legends, signs = set(), {"="}
        tabled: set[str] = set()
        for row in (row for row in self._sheet.rows if row.subjects):
            defines = any(_defines(cell, signs) or _glosses(cell, tabled) for cell in row.cells)
            if (
                defines
                or _gives_limits(row)
                or (row.cells[0].begins("legend") and ":" in row.keys[:4])
            ):
                legends.add(row)
            if row.is_split:
                tabled.update(row.sheet.text(each.tokens) for each in row.subjects)
            if not row.is_prose and any(cell.values or cell.answer for cell in row.cells):
                signs = {"=", ":"}  # above the results, a colon is that of a field
        return legends

    def is_general(self, mention: Subject, read: Outcome) -> bool:
        """Whether a mention is in a legend, a laboratory's name, a control or a piece of advice."""
        cell, start = mention.cell, mention.tokens.start
        if mention.row in self.legends or (
            len(mention.tokens) == 1 and cell.lists("discipline", start)
        ):
            return True
        if (
            any(drug.tokens == mention.tokens for drug in cell.of(Kind.DRUG))
            and len(cell.of(Kind.DRUG)) + len(mention.row.cells) > 3
        ):
            return True  # "NIT" among the codes of drugs
        if read.assertion != Assertion.AFFIRMED:
            return False
        at_top = mention.row.number < _TITLE_ROWS and len(self._sheet.rows) > _FEWEST_ROWS
        plain = not (read.words or mention.row.is_prose or {":", "."}.intersection(cell.keys))
        if at_top and plain and cell.find("department"):
            return True
        is_control = any(each.find("control_strain") for each in mention.row.cells)
        is_advice = self.is_advice(mention) or (mention.row in self._remarks and not read.words)
        return self.is_report and (is_control or (is_advice and not read.values))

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
        silent = (
            m
            for m, read in outcomes.items()
            if not (read.words or read.values) or _is_request(m, read)
        )
        tested = {taxa_of(m) for m, read in outcomes.items() if read.values}
        found = {
            mention
            for mention in silent
            if not _stands_as_isolate(mention)
            or (_is_comment(mention) and taxa_of(mention) in tested)
        }
        # Where nothing else is reported, they may be all that the report has to say.
        stated = any(m not in found and m.cell.has_organism for m in outcomes)
        negative = any(
            v.meaning == Assertion.NEGATED for row in self._sheet.rows for v in row.values
        )
        return found if stated or negative else {m for m in found if _is_request(m, outcomes[m])}


def vaccine_words(mention: Subject, reader: Reader, headings: Headings) -> str | None:
    """Return the words by which a test's row puts its result down to a vaccine."""
    if not (mention.row.is_split or (mention.cell.find("serology") and ":" in mention.cell.keys)):
        return None
    mentions = mention.cell.of(Kind.MENTION)
    for other in mentions if len(mentions) == 2 else ():  # "Hepatitis B, anti-HBs"
        same = (
            other.tokens.start > mention.tokens.start and other.target.code == mention.target.code
        )
        cue = reader.decide("status", other.target) if same else None
        if cue and cue.category == Status.PREVENTION and cue.is_in_segment:
            return reader.written(cue)
    is_only = len({taxa_of(other) for other in mention.cell.of(Kind.MENTION)} - {frozenset()}) == 1
    cells = [*[mention.cell] * is_only, *beside(mention, headings)]
    found = [tokens for cell in cells if not cell.find("no") for tokens in cell.find("vaccinated")]
    return mention.row.sheet.text(found[0]) if found else None


def is_title(mention: Subject) -> bool:
    """Whether the mention is in the name of a test or a request: "Prueba: cribado de SARM"."""
    cell = mention.cell
    row, labels = mention.row, ("test_label", "request_label")
    label = row.cells[cell.number - 1]
    if cell.number and (len(row.cells) == 2 or label.keys[-1] == ":") and label.begins(*labels):
        return not (label.find("sampled") or ":" in label.keys[:-1])
    is_field = ":" in row.sheet.keys[cell.tokens.start : mention.tokens.start]
    return bool(cell.begins(*labels)) and not (is_field and _labels_a_culture(cell))


def _is_request(mention: Subject, read: Outcome) -> bool:
    """Whether it is only in the words of whoever sent the sample: "Motivo: ITU por E. coli"."""
    worded = read.values or mention.row.values
    return (
        read.assertion == Assertion.AFFIRMED
        and not worded
        and bool(mention.cell.begins("request_label"))
    )


def _is_comment(mention: Subject) -> bool:
    return not mention.row.is_split and (mention.row.is_prose or mention.row.keys[-1] == ".")


def _labels_a_culture(cell: Cell) -> bool:
    colon = cell.tokens.start + cell.keys.index(":")
    return any(tokens.start < colon for tokens in cell.find("sampled"))


def _stands_as_isolate(mention: Subject) -> bool:
    """Whether it is where a culture's result would be, with little but a label or a count."""
    cell, row, start = mention.cell, mention.row, mention.tokens.start
    colons = [at for at in range(cell.tokens.start, start) if row.sheet.keys[at] == ":"]
    taken = {at for each in (*cell.subjects, *cell.values) for at in each.tokens}
    others = [
        at
        for at in cell.words()
        if at not in taken and not any(cell.lists(name, at) for name in _OF_AN_ISOLATE)
    ]
    before = [at for at in others if max(colons, default=-1) < at < start]
    if is_title(mention) or len(before) > (1 if row.is_prose and not colons else _MOST_OTHER_WORDS):
        return False
    later = row.subjects_between(mention.tokens.stop, row.tokens.stop)
    names_result = any(each.kind == Kind.MENTION for each in later)
    if names_result and not colons and ":" in cell.keys:
        return False  # it is in the label of a test: "MRSA culture: MRSA not isolated"
    if colons or cell.number:
        return True
    # What begins a row may be a test with no result, or the title of the report or of a section.
    code, kb = mention.target.code, row.sheet.note.kb
    is_group = code and not row.cells[1:] and kb.rank(Code(code.taxids)) in _GROUPS
    is_advice = row.is_prose and cell.find("advice")
    return not (
        cell.find("assay") or is_group or is_advice or (others and row.number < _TITLE_ROWS)
    )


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


def _glosses(cell: Cell, tabled: Container[str]) -> bool:
    """Whether a marker is explained in words that we do not know, which hold no answer.

    A colon explains only one that a table above has used.
    """
    sheet = cell.row.sheet
    for marker in cell.of(Kind.MARKER):
        at = marker.tokens.stop
        signs = ("=", ":") if sheet.text(marker.tokens) in tabled else ("=",)
        if at in cell.tokens and sheet.keys[at] in signs and cell.words(at)[2:]:
            answers = (*(v.tokens for v in cell.values), *cell.find("yes"), *cell.find("no"))
            later = [each for each in cell.of(Kind.MARKER, Kind.MENTION) if each.tokens.start > at]
            if all(each.start != at + 1 for each in answers) and (
                sheet.keys[at] == "=" or not (later or cell.values)
            ):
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
