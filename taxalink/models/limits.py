"""What a model may not overrule: the user's edits and word lists, trusted functions, and cells."""

from collections.abc import Callable, Container, Iterable, Sequence, Set

from taxalink.core import Label, Mention
from taxalink.kb.records import USER
from taxalink.labeling.aggregation import Weights, in_order
from taxalink.labeling.votes import Vote, not_vetoed, vetoed
from taxalink.lexicon.matching import MOST_WORDS
from taxalink.lexicon.note import Note


def within_limits(
    note: Note, votes: Sequence[Vote], by_rules: Sequence[Mention], tagged: Sequence[Mention]
) -> list[Mention]:
    """Return the tagger's mentions, dropping vetoed ones and restoring trusted and user-named."""
    tagged = _within_cells(note, by_rules, tagged)
    barred = vetoed(vote for vote in votes if vote.function.trusted or not vote.function.built_in)
    voted = {token for mention in by_rules for token in _tokens(note, mention)}
    kept = [
        mention
        for mention in tagged
        if barred.isdisjoint((token, mention.label) for token in _tokens(note, mention))
        and (not voted.isdisjoint(_tokens(note, mention)) or not _has_removed_name(note, mention))
    ]
    return _restored(note, filter(_is_binding, not_vetoed(votes)), lambda: by_rules, kept)


def with_listed_names(
    note: Note, votes: Sequence[Vote], weights: Weights, mentions: Sequence[Mention]
) -> list[Mention]:
    """Return a model's mentions, with the names of the user's word lists that it lost put back.

    `votes` and `weights` are those that the rules have with no model.
    """
    listed = (v for v in not_vetoed(votes) if v.function.listed and not v.function.built_in)
    return _restored(note, listed, lambda: weights.mentions(note.document.text, votes), mentions)


def tagged_for(
    labels: Container[str], by_rules: Sequence[Mention], tagged: Sequence[Mention]
) -> list[Mention]:
    """Return the tagger's mentions of some labels, and the rules' mentions of the others."""
    left = [m for m in by_rules if m.label not in labels]
    taken = {(at, m.label.built_in) for m in left for at in range(m.start, m.end)}
    kept = (
        m
        for m in tagged
        if m.label in labels
        and taken.isdisjoint((at, m.label.built_in) for at in range(m.start, m.end))
    )
    return in_order([*left, *kept])


def _within_cells(
    note: Note, by_rules: Sequence[Mention], tagged: Sequence[Mention]
) -> list[Mention]:
    """Restore the rules' mentions where the tagger, which sees no tables, joined two cells."""
    joining = [m for m in tagged if note.crosses_cells(note.span(m.start, m.end))]
    taken = {token for mention in joining for token in _tokens(note, mention)}
    return _replaced(note, taken, by_rules, tagged)


def _replaced(
    note: Note, taken: Set[int], by_rules: Sequence[Mention], mentions: Sequence[Mention]
) -> list[Mention]:
    """Return the mentions, with the rules' in place of any that has one of these tokens."""
    kept = [m for m in mentions if taken.isdisjoint(_tokens(note, m))]
    return in_order([*kept, *(m for m in by_rules if not taken.isdisjoint(_tokens(note, m)))])


def _restored(
    note: Note,
    binding: Iterable[Vote],
    rules: Callable[[], Sequence[Mention]],
    mentions: Sequence[Mention],
) -> list[Mention]:
    """Restore the rules' mentions where a binding vote was dropped or cut short, not lengthened."""
    theirs = _by_token(note, mentions)
    if not (lost := [vote for vote in binding if not _covering(theirs, vote)]):
        return in_order(mentions)
    ours = _by_token(note, by_rules := rules())
    taken = {token for vote in lost for m in _covering(ours, vote) for token in _tokens(note, m)}
    return _replaced(note, taken, by_rules, mentions)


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
