"""Note-level context for linking. A look-up takes the same time in a note of any length."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from taxalink.core import Code
from taxalink.core.tokens import name_key
from taxalink.kb import Store
from taxalink.kb.store import per_kb
from taxalink.labeling.votes import Vote
from taxalink.lexicon.fuzzy import nearest
from taxalink.lexicon.note import Note
from taxalink.lexicon.span import Span
from taxalink.linker.annotations import GoldLookup
from taxalink.support.threads import cached_property

_NEIGHBOURS = 200  # names on each side that a mention may be a misspelling of
_MOST_MEANINGS = 10  # of one short form


class _Named(NamedTuple):
    """A name that the labeling functions found, at its first occurrence."""

    start: int
    key: str
    code: Code


class NoteContext:
    def __init__(self, note: Note, votes: Sequence[Vote], gold: GoldLookup) -> None:
        self.note, self.kb, self.gold = note, note.kb, gold
        coded = (v for v in votes if v.label.is_organism and v.code and not v.span.is_negative)
        self.votes = sorted(coded, key=lambda vote: vote.span.start)
        self._counts: dict[object, Counter[Hashable]] = {}

    def votes_within(self, span: Span) -> list[Vote]:
        first, last = (
            bisect_left(self.votes, token, key=lambda vote: vote.span.start)
            for token in (span.start, span.stop)
        )
        return [vote for vote in self.votes[first:last] if vote.span.stop <= span.stop]

    def has_code(self, code: Code, besides: Span) -> bool:
        return self._elsewhere(_code, code, besides)

    def has_genus(self, genus: str, besides: Span) -> bool:
        """Return whether a name elsewhere in the note begins with this word."""
        return self._elsewhere(_first_word, genus, besides)

    def has_relative(self, code: Code, besides: Span) -> bool:
        """Return whether the functions found another taxon of its order elsewhere in the note."""
        order = _order(self.kb, code)
        return bool(order) and self._elsewhere(_order_of, order, besides)

    def shortened_to(self, key: str, besides: Span) -> list[Code]:
        """Return the codes of other names whose initials, abbreviation or last word is `key`."""
        found = self._short_forms.get(key.replace(" ", ""), ())
        return [
            n.code for n in found if n.key != key and not besides.start <= n.start < besides.stop
        ]

    def most_like(self, key: str, besides: Span) -> list[Code]:
        """Return the code of the name elsewhere in the note that `key` may be a misspelling of."""
        first, last = self._first_found_in(besides)
        around = self._named[max(0, first - _NEIGHBOURS) : first]
        around += self._named[last : last + _NEIGHBOURS]
        codes = {named.key: named.code for named in around if named.key != key}
        return [codes[other] for other, _ in nearest(key, list(codes), limit=1)]

    def _elsewhere(
        self, trait: Callable[[Store, _Named], Hashable], value: Hashable, besides: Span
    ) -> bool:
        if trait not in self._counts:
            self._counts[trait] = Counter(trait(self.kb, named) for named in self._named)
        inside = self._named[slice(*self._first_found_in(besides))]
        return self._counts[trait][value] > sum(trait(self.kb, n) == value for n in inside)

    def _first_found_in(self, span: Span) -> tuple[int, int]:
        return bisect_left(self._named, (span.start,)), bisect_left(self._named, (span.stop,))

    @cached_property
    def _named(self) -> list[_Named]:
        first: dict[str, _Named] = {}
        for vote in self.votes:
            if vote.code and (key := self.note.key(vote.span)):
                first.setdefault(key, _Named(vote.span.start, key, vote.code))
        return list(first.values())

    @cached_property
    def _short_forms(self) -> dict[str, list[_Named]]:
        forms: dict[str, list[_Named]] = {}
        for named in self._named:
            for key in dict.fromkeys((name_key(self.kb.describe(named.code)), named.key)):
                if (words := key.split())[1:]:
                    initials = "".join(w[0] for w in words if len(w) > 3 or len(w) == 1)
                    for form in {initials, words[0][0] + "".join(words[1:]), words[-1]}:
                        if len(meanings := forms.setdefault(form, [])) < _MOST_MEANINGS:
                            meanings.append(named)
        return forms


def _code(kb: Store, named: _Named) -> Code:
    return named.code


def _first_word(kb: Store, named: _Named) -> str:
    return named.key.partition(" ")[0]


def _order_of(kb: Store, named: _Named) -> int | None:
    return _order(kb, named.code)


@per_kb
def _order(kb: Store, code: Code) -> int | None:
    lineage = kb.lineage(code.taxid) if code.taxid and kb.find(code.taxid) else []
    return next((taxon.taxid for taxon in lineage if taxon.rank == "order"), None)
