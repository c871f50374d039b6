"""Finding a name again wherever a note has it, and under the abbreviation that the note gives it.

Functions often vote for a name only at some of its uses, such as before a dose. For a label that
the KB does not know, these other uses are the cheapest evidence that there is.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from taxalink.core import Label, Mention
from taxalink.core.abbreviations import defined_at, is_whole
from taxalink.core.overlaps import without_overlaps
from taxalink.core.tokens import Tokens, among
from taxalink.labeling.note_votes import NoteVotes
from taxalink.labeling.votes import Vote

Form = tuple[str, ...]
"""A name's tokens. They are folded unless it is so short that case tells it from other words."""

_LONGEST_CASED = 5  # characters
LONGEST_NAME = 12  # tokens
_STEADY = 0.9  # the share of a form's uses that have a vote, if its votes do not depend on context
_PRIOR_VOTES = 30  # that count as steady before any is seen


def form_of(tokens: Tokens, span: range) -> Form:
    texts = tokens.texts[span.start : span.stop]
    is_short = sum(map(len, texts)) <= _LONGEST_CASED
    return tuple(texts if is_short else tokens.keys[span.start : span.stop])


class Forms:
    """Some surface forms, to be found in notes. Numbers and very long forms are left out."""

    def __init__(self, forms: Iterable[Form]) -> None:
        self._forms = {f for f in forms if len(f) <= LONGEST_NAME and any(map(str.isalpha, f))}
        self._lengths = defaultdict[str, set[int]](set)
        for form in self._forms:
            self._lengths[form[0]].add(len(form))

    def uses(self, tokens: Tokens) -> Iterator[tuple[Form, range]]:
        """Yield each use of any of the forms, in text order."""
        firsts, lengths = self._lengths.keys(), self._lengths.get
        for at in sorted({*among(tokens.keys, firsts), *among(tokens.texts, firsts)}):
            for length in sorted({*lengths(tokens.keys[at], ()), *lengths(tokens.texts[at], ())}):
                form = form_of(tokens, span := range(at, at + length))
                if len(form) == length and form in self._forms and is_whole(tokens, span):
                    yield form, span


def with_repeats(
    text: str, mentions: Sequence[Mention], labels: Collection[Label], barred: Iterable[range] = ()
) -> list[Mention]:
    """Return the mentions, and then the other uses and the abbreviations of those with `labels`.

    Nothing is added at the characters in `barred`, or over a mention of the user's own labels.
    """
    if not (named := [mention for mention in mentions if mention.label in labels]):
        return list(mentions)
    tokens, first = Tokens(text), dict[Form, Mention]()
    for mention in named:
        span = tokens.touching(mention.start, mention.end)
        defined = defined_at(tokens, span.stop)
        for name in filter(None, (span, defined and defined.short)):
            first.setdefault(form_of(tokens, name), mention)
    own = (range(m.start, m.end) for m in mentions if not m.label.built_in)
    taken = {at for place in (*own, *barred) for at in tokens.touching(place.start, place.stop)}
    free = [use for use in Forms(first).uses(tokens) if taken.isdisjoint(use[1])]
    free.sort(key=lambda use: -len(use[1]))
    found = list(mentions)
    for form, span in without_overlaps(free, lambda use: use[1]):
        start, end = tokens.starts[span.start], tokens.ends[span.stop - 1]
        found.append(replace(first[form], start=start, end=end, text=text[start:end]))
    return found


@dataclass
class Coverage:
    """How often the notes use each form that has a vote for a label that is not linked."""

    forms: dict[Vote, tuple[Label, Form]] = field(default_factory=dict)
    """Each such vote's label and form."""
    voted: Counter[tuple[Label, Form]] = field(default_factory=Counter)
    unvoted: Counter[Form] = field(default_factory=Counter)
    """The uses that no vote touches."""

    @classmethod
    def of(cls, notes: Sequence[NoteVotes]) -> "Coverage":
        coverage = cls()
        for note in notes:
            votes = [vote for vote in note.votes if not vote.label.linked]
            tokens = Tokens(note.text if votes else "")
            found = {v: (v.label, form_of(tokens, tokens.touching(v.start, v.end))) for v in votes}
            coverage.forms |= found
            coverage.voted.update({(v.start, v.end, v.label): found[v] for v in votes}.values())
        forms = Forms(form for _, form in coverage.voted)
        for note in notes if coverage.voted else ():
            tokens = Tokens(note.text)
            taken = {at for vote in note.cast for at in tokens.touching(vote.start, vote.end)}
            coverage.unvoted.update(f for f, span in forms.uses(tokens) if taken.isdisjoint(span))
        return coverage

    def share(self, label: Label, form: Form) -> float:
        """Return the share of a form's uses that have a vote."""
        return self.voted[label, form] / (self.voted[label, form] + self.unvoted[form])

    def labels_of_names(self) -> set[Label]:
        """Return the labels that belong to a name wherever it is: DRUG, but not ALLERGY.

        Most votes for such a label are for forms that have a vote at nearly every use.
        """
        balance = dict.fromkeys((label for label, _ in self.voted), _PRIOR_VOTES)
        for (label, form), votes in self.voted.items():
            if votes + self.unvoted[form] > 1:
                balance[label] += votes if self.share(label, form) >= _STEADY else -votes
        return {label for label, votes in balance.items() if votes > 0}
