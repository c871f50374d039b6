"""Joining mentions of the same isolate, such as an entry in a list and a column's heading."""

from collections import Counter
from collections.abc import Sequence

from taxalink.clinical.lab.findings import Finding
from taxalink.clinical.lab.isolates import Isolate
from taxalink.clinical.lab.records import enzyme_name, kind_shown
from taxalink.core import Assertion

_MOST_TRIED = 30  # earlier isolates that a mention may restate, and mentions of each
_MOST_FIELDS = 4  # rows from a test's title to its result


def join_restatements(isolates: Sequence[Isolate], *, is_report: bool) -> None:
    """Set each mention's `restates` to an earlier mention of the same isolate, if there is one."""
    members: dict[Isolate, list[Isolate]] = {}
    with_results = Counter(each.code for each in isolates if each.has_results)
    for isolate in isolates:
        if isolate.is_vague or not isolate.found or (isolate.marker and not isolate.supported):
            continue
        if isolate.assertion == Assertion.UNCERTAIN and not isolate.has_results:
            continue  # "?MRSA" says nothing of the S. aureus that then grows
        tried = [] if isolate.restates else list(members)
        same = [first for first in tried if _is_same(members[first], isolate, is_report)]
        if same:
            isolate.restates = same[0]
        # One antibiogram may stand for the same organism from several samples.
        for other in same[1:] if isolate.has_results and with_results[isolate.code] == 1 else ():
            if not any(each.findings for each in members[other]):
                other.restates = same[0]
                members[same[0]] += members.pop(other)
        own = members.setdefault(isolate.first, [])
        own += [isolate] * (len(own) < _MOST_TRIED)
        if len(members) > _MOST_TRIED:
            del members[next(iter(members))]


def _is_same(members: Sequence[Isolate], later: Isolate, is_report: bool) -> bool:
    first, row = members[0], later.mention.row
    if first.status != later.status or later.specimen not in (first.specimen, None):
        return False
    # A report's comment may call its isolate by the genus.
    by_genus = is_report and not row.is_split and first.is_among(later.code)
    if first.code != later.code and not by_genus:
        return False
    if any(m.mention.row is row and m.mention.cell is not later.mention.cell for m in members):
        return not any(each.findings for each in members) and not later.label  # two columns
    in_one_section = first.section is later.section or _is_in_its_title(first, later)
    if first.label and later.label:
        of_one_sample = in_one_section or _sample(first) == _sample(later) != []
        return first.label == later.label and of_one_sample
    if not (_is_heading(later) or (is_report and (in_one_section or not later.specimen))):
        return False
    return _sample(later) in (_sample(first), []) and not _are_two_strains(members, later)


def _is_in_its_title(first: Isolate, later: Isolate) -> bool:
    """Return whether the first mention only names a test whose result comes just below."""
    row = first.mention.row
    is_title = not (first.findings or row.values or row.is_split or row.is_prose or ":" in row.keys)
    return is_title and later.mention.row.number - row.number <= _MOST_FIELDS


def _is_heading(isolate: Isolate) -> bool:
    """Return whether an isolate heads a column, or has a line to itself above its results."""
    row = isolate.mention.row
    if row.is_split and sum(cell.has_organism for cell in row.cells) > 1:
        return not any(cell.answer for cell in row.cells)
    return bool(isolate.findings) and row.has_only_names


def _sample(isolate: Isolate) -> list[str]:
    """Return the date or sample number that begins the isolate's table row."""
    row, cell = isolate.mention.row, isolate.mention.cell
    numbers = [key for key in row.cells[0].keys if key.isdigit()] if cell.number else []
    return numbers[:2] if row.begins_with_date else [n for n in numbers if len(n) > 2]


def _are_two_strains(members: Sequence[Isolate], later: Isolate) -> bool:
    """Return whether two isolates' findings conflict, or each has its own antibiogram."""
    first = members[0]
    earlier = [finding for each in members for finding in each.stated]
    named = _named_with(first), _named_with(later)
    if all(named) and named[0].isdisjoint(named[1]):
        return True  # "E. coli BLEE" and "E. coli KPC"
    shown = {kind_shown(first, finding) for finding in earlier}
    claimed = (kind_shown(later, finding) for finding in later.stated if later.holds(finding))
    if any(
        (kind, not has) in shown and (kind, has) not in shown for kind, has in filter(None, claimed)
    ):
        return True  # "SARM", of an isolate that is susceptible to oxacillin
    said = {_topic(finding): finding for finding in earlier}
    for finding in later.stated:
        other = said.get(_topic(finding), finding)
        tabled = finding.is_of_a_drug and finding.cell.row.is_split and other.cell.row.is_split
        if other.value != finding.value or (tabled and other != finding):
            return True
    return False


def _named_with(isolate: Isolate) -> set[str]:
    """Return the drugs and kinds of resistance in an isolate's name or other cells of its row."""
    mention, names = isolate.mention, set()
    for finding in isolate.findings:
        subject, about = finding.subject, finding.subject.about
        is_beside = subject.row is mention.row and finding.cell is subject.cell is not mention.cell
        if isolate.holds(finding) or (is_beside and not finding.is_of_a_drug):
            names.add(about.name if finding.is_of_a_drug else str(about.rule.category))
    return names


def _topic(finding: Finding) -> object:
    """Return what a finding is about, which two findings must share in order to conflict."""
    about = finding.subject.about
    if finding.is_of_a_drug:
        return about
    return about.table, about.rule.category, enzyme_name(finding)
