"""What a tagger may not overrule: the user's own edits, and the functions that are trusted."""

from collections.abc import Sequence

from taxalink.core import Label, Mention
from taxalink.kb.records import USER
from taxalink.labeling.aggregation import in_order
from taxalink.labeling.votes import Vote, not_vetoed, vetoed
from taxalink.matching.names import MOST_WORDS
from taxalink.matching.note import Note


def within_limits(
    note: Note, votes: Sequence[Vote], by_rules: Sequence[Mention], tagged: Sequence[Mention]
) -> list[Mention]:
    """The tagger's mentions, less vetoed ones, with trusted and user-named ones restored."""
    barred = vetoed(vote for vote in votes if vote.function.trusted or not vote.function.built_in)
    voted = {token for mention in by_rules for token in _tokens(note, mention)}
    kept = [
        mention
        for mention in tagged
        if barred.isdisjoint((token, mention.label) for token in _tokens(note, mention))
        and (not voted.isdisjoint(_tokens(note, mention)) or not _has_removed_name(note, mention))
    ]
    ours, theirs = _by_token(note, by_rules), _by_token(note, kept)
    restored: dict[Mention, None] = {}
    for vote in filter(_is_binding, not_vetoed(votes)):
        if not _covering(theirs, vote):  # the tagger may make it longer, but not drop or cut it
            restored |= dict.fromkeys(_covering(ours, vote))
    taken = {token for mention in restored for token in _tokens(note, mention)}
    mentions = [m for m in kept if taken.isdisjoint(_tokens(note, m))]
    mentions += [m for m in by_rules if not taken.isdisjoint(_tokens(note, m))]
    return in_order(mentions)


def _is_binding(vote: Vote) -> bool:
    return vote.function.trusted or bool(vote.span.name and vote.span.name.kind.source == USER)


def _tokens(note: Note, mention: Mention) -> range:
    return note.span(mention.start, mention.end).tokens


def _by_token(note: Note, mentions: Sequence[Mention]) -> dict[tuple[int, Label], list[Mention]]:
    found: dict[tuple[int, Label], list[Mention]] = {}
    for mention in mentions:
        for token in _tokens(note, mention):
            found.setdefault((token, mention.label), []).append(mention)
    return found


def _covering(mentions: dict[tuple[int, Label], list[Mention]], vote: Vote) -> list[Mention]:
    return [m for m in mentions.get((vote.span.start, vote.label), ()) if m.end >= vote.end]


def _has_removed_name(note: Note, mention: Mention) -> bool:
    if not note.kb.removed:
        return False
    words = note.key(note.span(mention.start, mention.end)).split()[:MOST_WORDS]
    runs = (words[start:stop] for stop in range(len(words) + 1) for start in range(stop))
    return any(note.kb.is_removed(" ".join(run)) for run in runs)
