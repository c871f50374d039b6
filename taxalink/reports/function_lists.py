"""Which votes and mentions go in which list of the report on labeling functions."""

from collections.abc import Sequence
from enum import StrEnum

from taxalink.core import Document, Mention
from taxalink.labeling import history
from taxalink.labeling.verdicts import REJECTED, JudgedNote, Outcome, Verdict, same_place, same_span
from taxalink.labeling.votes import Vote
from taxalink.reports.function_examples import Case, Listing, told_outcome

NO_VOTE = "no vote"


class Heading(StrEnum):
    """The titles of a function's lists, in the page's order. The first four need gold."""

    ERRORS = "Wrong, and did harm"
    CODES = "Right span, wrong code"
    HARMLESS = "Wrong, but did no harm"
    RIGHT = "Right"
    REJECTED = "Votes that were rejected"
    KEPT = "Votes that were kept"
    OTHER = "Other votes"
    NEGATIVE = "Vetoes and votes against"


def by_function(notes: Sequence[JudgedNote]) -> dict[str, list[Listing]]:
    """Return each function's lists by its name. Every vote is in exactly one list."""
    found: dict[str, dict[Heading, list[Case]]] = {}
    for note in notes:
        for vote in note.cast:
            heading, case = _filed(note, vote)
            found.setdefault(vote.function.name, {}).setdefault(heading, []).append(case)
    return {
        name: [Listing(heading, lists[heading]) for heading in Heading if heading in lists]
        for name, lists in found.items()
    }


def misses(notes: Sequence[JudgedNote]) -> Listing:
    cases = [Case(note, m, _why_missed(note, m), False) for note in notes for m in note.missed]
    return Listing("Gold mentions that were missed", cases)


def wrong_codes(notes: Sequence[JudgedNote]) -> Listing:
    """List the final mentions with a wrong code, whether a function or the linker gave it."""
    cases = [
        Case(note, mention, Verdict.WRONG_CODE, False)
        for note in notes
        for mention in note.note.mentions
        if note.verdict(mention) is Verdict.WRONG_CODE
    ]
    return Listing("Mentions with the wrong code", cases)


def changes(notes: Sequence[JudgedNote], earlier: Sequence[Document]) -> list[Listing]:
    gained: list[Case] = []
    lost: list[Case] = []
    for note, before in zip(notes, earlier, strict=True):
        gained += (_changed(note, m, True) for _, m in history.differences([note.note], [before]))
        lost += (_changed(note, m, False) for _, m in history.differences([before], [note.note]))
    return [Listing("Gained since the last run", gained), Listing("Lost since the last run", lost)]


def _filed(note: JudgedNote, vote: Vote) -> tuple[Heading, Case]:
    verdict, outcome = note.verdict(vote), note.outcome(vote)
    if verdict is None:
        if outcome in REJECTED:
            heading = Heading.REJECTED
        elif vote.span.is_negative:
            heading = Heading.NEGATIVE
        else:
            heading = Heading.KEPT if outcome in (Outcome.KEPT, Outcome.EXTENDED) else Heading.OTHER
        return heading, Case(note, vote, told_outcome(note, vote))
    if verdict.span_is_wrong:
        heading = Heading.ERRORS if note.is_error(vote) else Heading.HARMLESS
    else:
        heading = Heading.RIGHT if verdict is Verdict.RIGHT else Heading.CODES
    tag = f"{outcome}: {verdict}" if vote.span.is_negative else verdict
    return heading, Case(note, vote, tag, verdict is Verdict.RIGHT)


def _why_missed(note: JudgedNote, gold: Mention) -> str:
    """Say what became of the vote that came closest to a missed gold mention."""
    votes = [vote for vote in note.votes.rivals(gold) if not vote.span.is_negative]
    if exact := [vote for vote in votes if same_place(vote, gold)]:
        return told_outcome(note, exact[0])
    if any(same_span(vote, gold) for vote in votes):
        return "voted with another label"
    return "voted with another boundary" if votes else NO_VOTE


def _changed(note: JudgedNote, mention: Mention, gained: bool) -> Case:
    """Return a gained or lost mention as a case: good if a right one came, or a wrong one went."""
    if not (verdict := note.verdict(mention)):
        return Case(note, mention, "gained" if gained else "lost")
    tag = verdict if gained else f"was: {verdict}"
    return Case(note, mention, tag, (verdict is Verdict.RIGHT) == gained)
