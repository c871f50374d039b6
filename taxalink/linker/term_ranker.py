"""Linking the mentions of a label to its terminology."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import log1p
from typing import Any, Self

from taxalink.core import Code, Label, Mention, linear
from taxalink.core.abbreviations import definitions
from taxalink.core.tokens import name_key
from taxalink.kb import Store
from taxalink.kb.records import USER
from taxalink.kb.store import per_kb
from taxalink.kb.terminology import Terminology
from taxalink.kb.terms import Scope, TermName, stems, term_key
from taxalink.lexicon.note import Note
from taxalink.lexicon.span import Span
from taxalink.lexicon.terms import as_in_names, term_spans
from taxalink.linker.meaning import Nearest, as_embedded
from taxalink.linker.term_candidates import Evidence, WordIndex
from taxalink.support.threads import cached_property

Counts = Mapping[str, Counter[Code]]

# The weights used without a trained model, and the starting point of training.
WEIGHTS = {
    "bias": -6.0,
    "similar": 6.0,
    "mention_covered": 2.0,
    "name_covered": 1.5,
    "says_more": -2.0,
    "spelt_alike": 1.5,
    "same_words": 3.0,
    "preferred_name": 0.3,
    "loose_synonym": -0.5,
    "other_type": -1.0,
    "has_many_names": 1.5,
    "holds_rivals": 1.5,
    "has_children": 1.5,
    "meant": 4.0,
    "close_meaning": 8.0,
    "in_note": 2.0,
    "is_frequent": 2.0,
    "code_annotated": 2.0,
    "like_annotated": 6.0,
}
_OF_A_NAME = 0.95  # the confidence in a code that a name or an annotation gives
_LEAST_TOTAL = 0.25  # if the candidates' probabilities sum to less, the mention gets no code
_LEAST_FOR_A_SIBLING = 0.35
_AGREEMENT = 0.6  # of the candidates' probability
_NEIGHBOURS, _FAR = 15, 0.4
_RUNNERS_UP, _RIVALS, _MOST_HELD = 3, 5, 20  # numbers of candidates


@dataclass(frozen=True)
class TermRanker:
    weights: Mapping[str, float] = field(default_factory=WEIGHTS.copy)
    annotations: Counts = field(default_factory=dict, repr=False)
    """For the stems of each mention in the gold, the number of notes that gave it each code."""
    priors: Mapping[Code, int] = field(default_factory=dict)
    """For each code, the number of weakly labelled notes that have it."""
    by_meaning: Nearest | None = None

    @classmethod
    def of_json(cls, label: Label, stored: Mapping[str, Any]) -> Self:
        def counter(counts: Mapping[str, int]) -> Counter[Code]:
            return Counter({Code.of_term(label, code): int(n) for code, n in counts.items()})

        weights = {name: float(weight) for name, weight in stored["weights"].items()}
        annotations = {key: counter(codes) for key, codes in stored["annotations"].items()}
        return cls(WEIGHTS | weights, annotations, counter(stored["priors"]))

    def as_json(self) -> dict[str, Any]:
        def plain(counts: Mapping[Code, int]) -> dict[str, int]:
            return {str(code): count for code, count in counts.items()}

        annotations = {key: plain(codes) for key, codes in self.annotations.items()}
        return {"weights": self.weights, "annotations": annotations, "priors": plain(self.priors)}

    def link(self, note: Note, mention: Mention) -> Mention:
        """Return the mention with its code, or with none if no concept fits."""
        terminology, text = note.kb.terminologies[mention.label], in_full(note, mention)
        linked = replace(mention, runners_up=())
        named = note.once(_named_in, mention.label)
        found = named.get((mention.start, mention.end))  # with a slip, or as an abbreviation
        if known := self.look_up(note.kb, terminology, text) or (found and (found, "named")):
            code, reason = known
            return replace(
                linked, code=code, reason=reason, confidence=_OF_A_NAME if code else None
            )
        in_note = set(named.values())
        candidates = self.candidates(note.kb, terminology, text, in_note)
        ranked = linear.ranked(self.weights, candidates)
        uncoded = replace(linked, code=None, reason="nothing_fits", confidence=None)
        if sum(share for _, share in ranked) < _LEAST_TOTAL:
            return uncoded
        code, share = ranked[0] if self._uses[ranked[0][0]] else _agreed(terminology, ranked)
        if (
            share < _LEAST_FOR_A_SIBLING
            and _is_a_sibling(candidates[code])
            and not self._uses[code]
        ):
            return uncoded
        reason = "similar" if code == ranked[0][0] else "broader"
        others = tuple(each for each in ranked if each[0] != code)[:_RUNNERS_UP]
        return replace(mention, code=code, reason=reason, confidence=share, runners_up=others)

    def look_up(
        self, kb: Store, terminology: Terminology, text: str
    ) -> tuple[Code | None, str] | None:
        """Return the code that the user, the gold or the terminology gives a text, and which."""
        corrected = (as_in_names(kb, terminology.label, word) for word in name_key(text).split())
        names = terminology.named(text) or terminology.with_stems(" ".join(corrected))
        if names and names[0].source == USER:
            return names[0].code, "named"
        annotated = self.annotations.get(stems(term_key(text)), Counter())
        for code in filter(None, (terminology.find(code) for code, _ in annotated.most_common())):
            return code, "annotated"
        return (names[0].code, "named") if names and names[0].scope.implies_concept else None

    def candidates(
        self,
        kb: Store,
        terminology: Terminology,
        text: str,
        in_note: Iterable[Code] = (),
        *,
        hidden: bool = False,
    ) -> dict[Code, Evidence]:
        """Return the concepts that a text may mean. With `hidden`, as if it were no name."""
        meant = self._meant(terminology, text, hidden)
        annotated = {
            code: evidence["similar"]
            for old, evidence in self._annotated.candidates(text, hidden=hidden).items()
            if (code := terminology.find(old))
        }
        found = word_index(kb, terminology.label).candidates(
            text, [*meant, *annotated], hidden=hidden
        )
        for code, evidence in found.items():
            evidence["bias"] = 1.0
            evidence["has_children"] = min(1.0, log1p(len(terminology.children(code))) / 3)
            evidence["in_note"] = code in in_note
            evidence["is_frequent"] = min(1.0, log1p(self.priors.get(code, 0)) / 4)
            evidence["code_annotated"] = min(1.0, log1p(self._uses[code]) / 3)
            evidence["like_annotated"] = annotated.get(code, 0.0) ** 2
            if code in meant:
                evidence["meant"] = meant[code] / max(meant.values())
                evidence["close_meaning"] = meant[code] - _FAR
        rivals = [code for code, _ in linear.ranked(self.weights, found)[:_RIVALS]]
        for code, evidence in found.items():
            under = sum(code in terminology.ancestors(each) for each in rivals if each != code)
            evidence["holds_rivals"] = under / _RIVALS
        return found

    def _meant(self, terminology: Terminology, text: str, hidden: bool) -> dict[Code, float]:
        """Return the cosine of each concept whose name the embedder puts near a text."""
        found: dict[Code, float] = {}
        own = stems(term_key(text))
        near = (
            self.by_meaning(as_embedded(text), _NEIGHBOURS, frozenset()) if self.by_meaning else []
        )
        for name, cosine in near:
            if cosine > _FAR and not (hidden and stems(term_key(name)) == own):
                for code in terminology.meanings(name)[:1]:
                    found.setdefault(code, cosine)
        return found

    @cached_property
    def _annotated(self) -> WordIndex:
        return WordIndex(
            TermName(key, codes.most_common(1)[0][0], Scope.EXACT, None, "")
            for key, codes in self.annotations.items()
        )

    @cached_property
    def _uses(self) -> Counter[Code]:
        return Counter(code for codes in self.annotations.values() for code in codes)


def _is_a_sibling(evidence: Evidence) -> bool:
    """Return whether a name and a mention each say what the other does not.

    "Heart failure" is like "renal failure" in that way, and is no code for it.
    """
    return evidence.get("says_more", 0) > 0.9 and evidence["mention_covered"] < 0.6


def _agreed(terminology: Terminology, ranked: Sequence[tuple[Code, float]]) -> tuple[Code, float]:
    """Return the narrowest of the best candidates that holds most of the probability, or the best.

    So where several kinds of heart disease are likely, the mention is a heart disease, and not the
    kind that is spelt most like it.
    """
    held = {
        code: sum(share for each, share in ranked[:_MOST_HELD] if terminology.is_under(each, code))
        for code, _ in ranked[:_RIVALS]
    }
    least = _AGREEMENT * sum(share for _, share in ranked)
    agreed = [code for code in held if held[code] >= least and terminology.parents(code)]
    if not agreed or ranked[0][0] in agreed:
        return ranked[0]
    best = max(agreed, key=lambda code: len(terminology.ancestors(code)))
    return best, held[best]


@per_kb
def word_index(kb: Store, label: Label) -> WordIndex:
    terminology = kb.terminologies[label]
    names = terminology.names()
    if terminology.rejections:
        names = [n for n in names if n.source == USER or not terminology.is_rejected(n.text)]
    return WordIndex(names, map(terminology.describe, terminology.roots()))


def _named_in(note: Note, label: Label) -> dict[tuple[int, int], Code]:
    """Return the codes of the terminology's names in a note, by their offsets."""
    return {note.offsets(span): span.code for span in note.once(term_spans, label) if span.code}


def in_full(note: Note, mention: Mention) -> str:
    """Return a mention's text, with each abbreviation that the note defines written out."""
    if mention.text.islower() or not (defined := note.once(_long_forms)):
        return mention.text
    own = defined.get(mention.text) or defined.get(mention.text.removesuffix("s"))
    return own or " ".join(defined.get(word, word) for word in mention.text.split())


def _long_forms(note: Note) -> dict[str, str]:
    return {
        short: note.text(Span(each.long.start, each.long.stop))
        for short, each in definitions(note.tokens).items()
    }
