"""What the `kb` commands answer for the concepts of a loaded terminology."""

from collections.abc import Callable, Iterable, Iterator

from taxalink.commands.kb.answers import Record
from taxalink.core import Code, linear
from taxalink.kb import Store
from taxalink.kb.store import looks_like_a_term
from taxalink.linker.term_ranker import WEIGHTS, TermRanker
from taxalink.reports.search import about, search_records

_LEAST_SHARE = 0.02  # of a guess that is shown


class TermAnswers:
    def __init__(self, kb: Store, label: str | None) -> None:
        """With a label, every query is of its terminology. Without, those that NCBI lacks are."""
        self._kb = kb
        self._chosen = kb.terminology(label) if label else None

    def concept(self, query: str) -> Code | None:
        return self._chosen.resolve(query) if self._chosen else self._kb.term(query)

    def or_else(
        self,
        of_concept: Callable[[Code], Iterable[Record]],
        of_taxon: Callable[[str], Iterable[Record]],
    ) -> Callable[[str], Iterable[Record]]:
        """Return a function that answers a query in the first way if it is a concept."""
        if not self._kb.terminologies:
            return of_taxon
        return lambda query: of_concept(code) if (code := self.concept(query)) else of_taxon(query)

    def search(
        self, query: str, under: Code | None, limit: int, *, guess: bool = True
    ) -> list[Record]:
        """Return the concepts that have a query as their code or name, or else the best guesses."""
        kb, found = self._kb, list[Record]()
        chosen = kb.terminology(under.label) if under else self._chosen
        for terminology in [chosen] if chosen else kb.terminologies.values():
            hits: dict[Code, Record] = {}
            if code := terminology.find(query):
                hits[code] = {"match": "id"}
            for name in terminology.named(query):
                if name.code:
                    own = {"name": name.text, "match": "exact", "source": name.source}
                    hits.setdefault(name.code, own)
            if guess and not (hits or looks_like_a_term(query)):
                ranked = linear.ranked(WEIGHTS, TermRanker().candidates(kb, terminology, query))
                hits = {code: {"match": "fuzzy"} for code, share in ranked if share >= _LEAST_SHARE}
            inside = [code for code in hits if not under or terminology.is_under(code, under)]
            found += [self._about(code) | hits[code] for code in inside[:limit]]
        return found

    def beside_taxa(self, query: str, limit: int) -> list[Record]:
        """Return the hits among NCBI's taxa and in every terminology. Guesses are a last resort."""
        exact = self.search(query, None, limit, guess=False)
        if (exact or looks_like_a_term(query)) and query not in self._kb:
            return exact
        found = [*search_records(self._kb, query, None, None, limit), *exact]
        return found if query in self._kb else [*self.search(query, None, limit), *found]

    def show(self, code: Code) -> Iterator[Record]:
        terminology = self._kb.terminology(code.label)
        for name in terminology.names_of(code):
            if name in terminology.named(name.text):  # and not removed
                yield self._about(code) | {
                    "relation": "name",
                    "name": name.text,
                    "kind": str(name.scope),
                    "language": name.language,
                    "source": name.source,
                    "ordinary": name.ordinary,
                }
        yield from (self._about(c) | {"relation": "parent"} for c in terminology.parents(code))
        yield from (self._about(c) | {"relation": "child"} for c in terminology.children(code))

    def children(self, code: Code) -> list[Record]:
        found = self._kb.terminology(code.label).children(code)
        return list(map(self._about, found)) or [{"code": None}]

    def descendants(self, code: Code) -> Iterator[Record]:
        terminology = self._kb.terminology(code.label)
        for each in terminology.descendants(code):
            yield self._about(each) | {"parent": "|".join(map(str, terminology.parents(each)))}

    def lineages(self, code: Code, *, as_lists: bool) -> Iterator[Record]:
        """Yield a record for each path from a root down to the concept."""
        join = list if as_lists else ";".join
        for path in self._kb.terminology(code.label).lineages(code):
            names, codes = join(map(self._kb.describe, path)), join(map(str, path))
            yield self._about(code) | {"lineage": names, "codes": codes}

    def _about(self, code: Code) -> Record:
        return about(self._kb, code) | {"label": code.label}
