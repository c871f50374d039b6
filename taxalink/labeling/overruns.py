"""Finding the votes that run past a span on which other functions agree.

The longer of two spans is usually the right one, as "heart failure" is beside "failure". So a
lone vote loses to shorter ones only if its function seldom has the same boundaries as any other.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence

from taxalink.core.overlaps import clusters
from taxalink.labeling.note_votes import NoteVotes
from taxalink.labeling.votes import Vote

_LEAST_SHARED = 0.1  # of a function's votes that meet another's, the share with the same span


def overruns(notes: Sequence[NoteVotes]) -> set[Vote]:
    """Return the outvoted votes, among those for labels that are not linked."""
    meeting, shared, longer = Counter[str](), Counter[str](), list[Vote]()
    for note in notes:
        votes = (vote for vote in note.votes if not (vote.label.linked or vote.span.nested))
        for group in clusters(sorted(votes, key=lambda v: v.start), lambda v: v.span.tokens):
            by_place = defaultdict[tuple[range, str], list[Vote]](list)
            for vote in group if group[1:] else ():
                by_place[vote.span.tokens, vote.label].append(vote)
                meeting[vote.function.name] += 1
            agreeing = [vote for alike in by_place.values() if alike[1:] for vote in alike]
            shared.update(vote.function.name for vote in agreeing)
            starts = {vote.span.start: vote for vote in agreeing}
            longer += (
                vote
                for vote, *others in by_place.values()
                if not others and any(_holds(vote, starts.get(at)) for at in vote.span.tokens)
            )
    return {v for v in longer if shared[v.function.name] < _LEAST_SHARED * meeting[v.function.name]}


def _holds(outer: Vote, inner: Vote | None) -> bool:
    return inner is not None and inner.label == outer.label and inner.end <= outer.end
