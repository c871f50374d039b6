"""What became of each vote on one text."""

from taxalink.core import Document
from taxalink.formats.lists import Records
from taxalink.labeling.votes import not_vetoed, opponents
from taxalink.pipeline.annotating import Pipeline

MENTION_ROW = "=> mention"  # the only cell of ours that begins like a formula


def explain(pipeline: Pipeline, text: str) -> Records:
    """Return a row for each vote with its outcome, then one for each mention with its taxon."""
    _, votes = pipeline.functions.vote(Document("", text), pipeline.kb)
    mentions, unvetoed = pipeline.annotate(text), set(not_vetoed(votes))
    opposed = opponents(votes)
    kept = {(m.start, m.end, m.label) for m in mentions}
    shown = (vote for vote in votes if not pipeline.chosen or vote.label in pipeline.chosen)
    rows: list[tuple[object, ...]] = []
    for v in sorted(shown, key=lambda vote: (vote.start, vote.end)):
        outcome = "kept" if (v.start, v.end, v.label) in kept else "outranked"
        if v.span.is_negative:
            outcome = "veto" if v.span.vetoes else "against"
        elif v not in unvetoed:
            outcome = "vetoed"
        elif v in opposed and outcome != "kept":
            outcome = "outvoted"
        code = None if v.span.is_negative or not v.code else str(v.code)
        rows.append(
            (v.function.name, v.start, v.end, text[v.start : v.end], v.label, code, outcome)
        )
    for m in mentions:
        taxon = pipeline.kb.describe(m.code) if m.code else None
        rows.append((MENTION_ROW, m.start, m.end, m.text, m.label, m.code and str(m.code), taxon))
    return Records(("function", "start", "end", "text", "label", "code", "outcome"), rows)
