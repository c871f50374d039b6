"""Recognising the parts of a report that are not findings: titles, requests, controls, advice."""

from collections.abc import Mapping

from taxalink.clinical.lab.legends import legends
from taxalink.clinical.lab.outcomes import Outcome
from taxalink.clinical.lab.sheet import Kind, Row, Sheet, Subject
from taxalink.clinical.lab.specimens import Specimens
from taxalink.clinical.lab.subjects import may_be_isolated, taxa_of
from taxalink.core import Assertion, Code
from taxalink.support.threads import cached_property

_FEWEST_LINES = 3  # in a report
_MOST_PROSE = 0.5  # the largest share of prose rows in a report with no title
_TITLE_ROWS = 2
_FEWEST_IN_ADVICE = 6  # words
_MOST_OTHER_WORDS = 3  # before an isolate in the row that reports it
_GROUPS = ("family", "order")  # the ranks whose names head a section, as "Micobacterias" does
_OF_AN_ISOLATE = ("organism_label", "growth", "positive", "between", "sampled", "result_label")
_OF_A_TITLE = ("test_label", "request_label")


class Asides:
    def __init__(self, sheet: Sheet, specimens: Specimens, *, organisms: bool) -> None:
        self._sheet, self._specimens, self._organisms = sheet, specimens, organisms
        self.legends = legends(sheet) if organisms else set()

    @cached_property
    def is_report(self) -> bool:
        """Whether the note is a laboratory report rather than a clinician's note."""
        rows = self._sheet.rows
        if not self._organisms or sum(row.begins_line for row in rows) < _FEWEST_LINES:
            return False
        if any(row.begins_clinical_section for row in rows):
            return False
        top = (row for row in rows[:_TITLE_ROWS] if not (row.is_prose or ":" in row.keys))
        titles = (row for row in top if not (row.has_organism and _is_comment(row)))
        if any(cell.find("report") for row in titles for cell in row.cells):
            return True
        if sum(row.is_prose for row in rows) > _MOST_PROSE * len(rows):
            return False
        headings = filter(None, map(self._specimens.above, rows))
        titled = any(each.labelled or not each.cell.row.subjects for each in headings)
        return titled or any(map(_is_a_row_of_results, rows))

    def is_general(self, mention: Subject, read: Outcome) -> bool:
        """Return whether a mention is in a legend, a laboratory's name, a control or advice."""
        row, cell = mention.row, mention.cell
        is_discipline = len(mention.tokens) == 1 and cell.lists("discipline", mention.tokens.start)
        if row in self.legends or is_discipline or _is_a_drugs_code(mention):
            return True
        if read.assertion != Assertion.AFFIRMED:
            return False
        at_top = row.number < _TITLE_ROWS and len(self._sheet.rows) > _FEWEST_LINES
        is_plain = not (read.words or row.is_prose or {":", "."}.intersection(cell.keys))
        if at_top and is_plain and cell.find("department"):
            return True
        if not self.is_report:
            return False
        if _is_a_reference(mention):
            return True
        is_advice = self.is_advice(mention) or (row in self._remarks and not read.words)
        return any(c.find("control_strain") for c in row.cells) or (is_advice and not read.values)

    def is_advice(self, subject: Subject) -> bool:
        """Return whether the subject follows a word such as "should" in a report's sentence."""
        cell = subject.cell
        advice = cell.find("advice") if self.is_report else []
        is_after = advice and advice[0].start < subject.tokens.start
        return bool(is_after) and len(cell.words()) >= _FEWEST_IN_ADVICE

    def unsupported(self, outcomes: Mapping[Subject, Outcome]) -> set[Subject]:
        """Return a report's mentions that have no result and are not laid out as isolates."""
        if not self.is_report:
            return set()
        requests = {mention for mention, read in outcomes.items() if _is_request(mention, read)}
        silent = {mention for mention, read in outcomes.items() if not (read.words or read.values)}
        tested = {taxa_of(mention) for mention, read in outcomes.items() if read.values}
        found = {
            mention
            for mention in silent | requests
            if not _stands_as_isolate(mention)
            or (
                taxa_of(mention) in tested and (_is_comment(mention.row) or _is_subheading(mention))
            )
        }
        affirmed = (m for m, read in outcomes.items() if read.assertion == Assertion.AFFIRMED)
        found.update(filter(self.is_closing_remark, affirmed))
        # If the report states nothing else, these mentions may be its only findings.
        stated = any(mention.cell.has_organism for mention in outcomes.keys() - found)
        results = (value.meaning for row in self._sheet.rows for value in row.values)
        return found if stated or Assertion.NEGATED in results else found & requests

    def is_closing_remark(self, mention: Subject) -> bool:
        """Return whether a mention is in a sentence with no result or count, below all results."""
        cell, row = mention.cell, mention.row
        has_result = any(isinstance(value.meaning, Assertion) for value in row.values)
        if not _is_comment(row) or has_result or cell.has_digit or cell.find("growth"):
            return False
        is_long = len(_other_words(mention, 0, cell.tokens.stop)) > _MOST_OTHER_WORDS
        return is_long and row.number > self._end_of_results

    @cached_property
    def _end_of_results(self) -> int:
        rows = self._sheet.rows
        numbers = (row.number for row in rows if row.values and not _is_comment(row))
        return max(numbers, default=len(rows))

    @cached_property
    def _remarks(self) -> set[Row]:
        """The sentences below a result that give advice about an organism not named before."""
        remarks, seen, answered = set(), set[frozenset[int]](), False
        for row in self._sheet.rows:
            cell = row.cells[0]
            named = [taxa_of(m) for c in row.cells if c.has_organism for m in c.of(Kind.MENTION)]
            is_long = not row.is_split and len(cell.words()) >= _FEWEST_IN_ADVICE
            if answered and is_long and named and named[0] not in seen and cell.find("advice"):
                remarks.add(row)
            seen.update(named)
            answered = answered or bool(row.values or cell.find("growth"))
        return remarks


def is_title(mention: Subject) -> bool:
    """Return whether the mention is in a test's or request's name: "Prueba: cribado de SARM".

    A mention after the name of a culture is that culture's result: "Estudio de orina: E. coli".
    """
    cell, cells = mention.cell, mention.row.cells
    if not mention.row.begins_line and mention.row.first_of_line.cells[0].begins("request_label"):
        return True
    label = cells[cell.number - 1]
    if cell.number and (len(cells) == 2 or label.keys[-1] == ":") and label.begins(*_OF_A_TITLE):
        return not (label.find("sampled") or ":" in label.keys[:-1])
    is_value = cell.colon is not None and cell.colon < mention.tokens.start
    of_culture = is_value and any(at.start < (cell.colon or 0) for at in cell.find("sampled"))
    return bool(cell.begins(*_OF_A_TITLE)) and not of_culture


def _is_a_row_of_results(row: Row) -> bool:
    if row.is_prose and ":" not in row.keys:
        return False
    is_antibiogram = row.cells[0].has(Kind.DRUG) and not row.has_organism
    return (row.is_split or is_antibiogram) and bool(row.values)


def _is_a_reference(mention: Subject) -> bool:
    """Return whether a mention is in a reference field: "Límite de detección de VHB: 10 UI"."""
    cell = mention.cell
    if cell.colon is None or not cell.begins("reference_label"):
        return False
    if cell.colon < mention.tokens.start:
        return cell.only("reference_label", stop=cell.colon)
    is_limit = cell.colon == mention.tokens.stop and cell.has_digit and not cell.values
    return is_limit and cell.only("reference_label", "filler", stop=mention.tokens.start)


def _is_a_drugs_code(mention: Subject) -> bool:
    """Return whether a mention is a drug code such as "NIT", in a row of such codes."""
    drugs = mention.cell.of(Kind.DRUG)
    return len(drugs) + len(mention.row.cells) > 3 and any(
        d.tokens == mention.tokens for d in drugs
    )


def _is_request(mention: Subject, read: Outcome) -> bool:
    """Return whether a mention is only in the reason for the request: "Motivo: ITU por E. coli"."""
    has_result = read.assertion != Assertion.AFFIRMED or read.values or mention.row.values
    return not has_result and bool(mention.cell.begins("request_label"))


def _is_comment(row: Row) -> bool:
    """Return whether a row is a sentence with no label that marks it as a result."""
    cell = row.cells[0]
    is_result = cell.colon and cell.begins("result_label", "organism_label", "sampled")
    return not (row.is_split or is_result) and (row.is_prose or row.keys[-1] == ".")


def _is_subheading(mention: Subject) -> bool:
    """Return whether a mention is a virus or parasite alone on its line, heading its tests."""
    return not (mention.row.is_split or may_be_isolated(mention)) and mention.row.has_only_names


def _stands_as_isolate(mention: Subject) -> bool:
    """Return whether a mention is laid out as a culture's result, with few other words."""
    cell, row, start = mention.cell, mention.row, mention.tokens.start
    before = range(start - 1, cell.tokens.start - 1, -1)
    colon = next((at for at in before if row.sheet.keys[at] == ":"), None)
    most = 1 if row.is_prose and colon is None else _MOST_OTHER_WORDS
    if is_title(mention) or len(_other_words(mention, colon or 0, start)) > most:
        return False
    later = row.subjects_between(mention.tokens.stop, row.tokens.stop)
    if colon is None and cell.colon and any(each.kind == Kind.MENTION for each in later):
        return False  # it is in the label of a test: "MRSA culture: MRSA not isolated"
    if colon is not None or cell.number:
        return True
    # A mention that begins a row may be a test with no result, or a report or section title.
    is_group = not row.cells[1:] and row.sheet.note.kb.rank(Code(taxa_of(mention))) in _GROUPS
    is_advice = row.is_prose and cell.find("advice")
    heads_report = row.number < _TITLE_ROWS and _other_words(mention, 0, cell.tokens.stop)
    is_test = cell.find("assay") or cell.find("screen")
    return not (is_test or is_group or is_advice or heads_report)


def _other_words(mention: Subject, start: int, stop: int) -> list[int]:
    """Return the cell's words in this range that are not typical of a row reporting an isolate."""
    cell = mention.cell
    taken = {at for subject in cell.subjects for at in subject.tokens}
    taken.update(at for value in cell.values for at in value.tokens)
    words = (at for at in cell.words(start, stop) if at not in taken)
    return [at for at in words if not cell.only(*_OF_AN_ISOLATE, start=at, stop=at + 1)]
