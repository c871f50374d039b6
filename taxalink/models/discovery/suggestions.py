"""Ranking the names that the KB lacks by what confirming each would gain."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from taxalink.core import NO_CODE, Code, Document, Label, Mention, linear, zipf
from taxalink.core.document import by_language
from taxalink.core.tokens import name_key
from taxalink.kb import Store
from taxalink.kb.records import NOT_NAMES
from taxalink.labeling.aggregation import MIN_PROBABILITY, Weights
from taxalink.labeling.function_set import FunctionSet
from taxalink.labeling.weak import by_rules
from taxalink.linker.search import search
from taxalink.linker.term_ranker import WEIGHTS, TermRanker
from taxalink.models.discovery.latin_names import latin_names
from taxalink.models.discovery.learned import Candidate, LearnedNames
from taxalink.models.discovery.survey import Survey
from taxalink.support.progress import progress

_LEAST_PROBABILITY = 0.025
_CODES = 3
# The factor on a candidate's probability if a model, which read more notes, did not keep it.
_PASSED_OVER = 0.5
# A name in one note may never come again, so the first note counts for less.
_FIRST_NOTE = 0.5
# Ranking picks out the frequent words whose probability is too high. This power discounts them.
_CAUTION = 1.75
# The weight of a name's rate in the model's notes, which is a better guide if it is rare in these.
_ELSEWHERE = 2.0

Annotate = Callable[[str], Sequence[Mention]]


@dataclass(frozen=True)
class Suggestion:
    name: str
    score: float
    """The expected gain from confirming it, which grows with its probability and its notes."""
    notes: int
    codes: list[Code]
    """The likeliest codes, best first."""
    likely: bool
    """Whether the first code is likely enough to be proposed."""
    language: str | None = None
    """The code of the language of the notes that have it."""
    label: Label = Label.SPECIES


def suggest(
    documents: Sequence[Document],
    kb: Store,
    functions: FunctionSet,
    weights: Weights,
    learned: LearnedNames,
    annotator: Callable[[LearnedNames], Annotate],
    limit: int,
    labels: Collection[Label],
    *,
    has_tagger: bool,
) -> list[Suggestion]:
    """Return up to `limit` names to add to the KB, those with the highest expected gain first.

    `learned` holds a model's names, and `annotator` runs that model with a given set of names.
    """
    known = by_rules(documents, kb, functions, weights)
    names = replace(learned, accepted=(*learned.accepted, *latin_names(known, kb)))
    (more, functions), annotate = names.applied(kb, functions), annotator(names)
    found = []
    for code, notes in by_language(known).items():
        survey = Survey(notes, more.in_language(code), functions, weights)
        # Without a tagger, the model finds just what the survey did, so few notes are read again.
        changed = [
            note
            for note, offsets in zip(notes, survey.found, strict=True)
            if has_tagger or offsets - {(m.start, m.end) for m in note.mentions}
        ]
        tagged = _beyond(changed, annotate)
        found += _with_gains(survey, kb.in_language(code), learned, tagged, labels)
    found.sort(key=lambda pair: (-pair[1], pair[0].text))
    return [_with_codes(more.in_language(c.language), c, gain) for c, gain in found[:limit]]


def _with_gains(
    survey: Survey,
    kb: Store,
    learned: LearnedNames,
    tagged: Iterable[Candidate],
    labels: Collection[Label],
) -> list[tuple[Candidate, float]]:
    """Return the candidates of one language, each with its gain."""
    from taxalink.models.discovery.learning import candidates

    language = kb.language.code
    found = {name_key(each.text): each for each in reversed(candidates(survey, labels))}
    judged = {
        name_key(each.text): each
        for each in (*learned.uncertain, *learned.accepted)
        if each.language in (None, language)
    }
    found = _with_judged(found, judged, survey) if judged else found
    for each in tagged:
        if each.probability >= found.get(key := name_key(each.text), each).probability:
            found[key] = each

    def gain(candidate: Candidate) -> float:
        notes, same = candidate.notes - 1 + _FIRST_NOTE, judged.get(name_key(candidate.text))
        if same and not same.is_latin:  # a Latin name's notes are those that the rules read already
            notes += _ELSEWHERE * same.notes * len(survey.found) / learned.notes[language]
        return float(candidate.probability**_CAUTION * notes)

    open_names = (
        each
        for key, each in found.items()
        if each.label in labels and each.probability >= _LEAST_PROBABILITY
        if (kb.is_open(key) if each.label.built_in else not kb.rejects(each.label, each.text))
    )
    return [(replace(c, language=language), gain(c)) for c in _without_plurals(open_names, kb)]


def rows(suggestions: Sequence[Suggestion], kb: Store) -> Iterator[Sequence[object]]:
    """Yield a table for `kb import`. With a label of the user's, it has a column for the label."""
    labelled = any(each.label.is_own for each in suggestions)
    yield (
        "name",
        "code",
        "meaning",
        "notes",
        "score",
        "alternatives",
        "language",
        *["label"] * labelled,
    )
    for s in suggestions:
        others = "; ".join(f"{code} {kb.describe(code)}" for code in s.codes[s.likely :])
        code, meaning = (s.codes[0], kb.describe(s.codes[0])) if s.likely else ("", "")
        yield (
            s.name,
            code,
            meaning,
            s.notes,
            f"{s.score:.2f}",
            others,
            s.language,
            *[s.label] * labelled,
        )


def _with_judged(
    found: Mapping[str, Candidate], judged: Mapping[str, Candidate], survey: Survey
) -> dict[str, Candidate]:
    """Merge in a model's candidates, which it judged on more notes and by their meaning too."""
    merged = {key: replace(c, probability=c.probability * _PASSED_OVER) for key, c in found.items()}
    for key, each in judged.items():
        if (here := survey.words.get(key) or survey.phrases.get(key)) and here.notes:
            own = found[key].probability if key in found else 0.0
            mean = max(each.probability, (each.probability + own) / 2)
            merged[key] = replace(each, text=here.text, notes=here.notes, probability=mean)
    return merged


def _beyond(labelled: Sequence[Document], annotate: Annotate) -> Iterator[Candidate]:
    """Yield a candidate for each surface form that `annotate` finds and the rules do not."""
    notes, first = Counter[str](), dict[str, Mention]()
    for note in progress(labelled, "Annotating"):
        known = {(m.start, m.end) for m in note.mentions}
        new = {name_key(m.text): m for m in annotate(note.text) if (m.start, m.end) not in known}
        notes.update(new.keys())
        first.update((key, m) for key, m in new.items() if key not in first)
    for key, m in first.items():
        text, probability = " ".join(m.text.split()), m.probability or MIN_PROBABILITY
        yield Candidate(text, m.label, probability, notes[key], m.code, m.confidence or 0.0)


def _without_plurals(found: Iterable[Candidate], kb: Store) -> Iterable[Candidate]:
    """Merge each plural into its singular, since adding a name also finds its plurals."""
    by_key = {name_key(each.text): each for each in found}
    for key in sorted(by_key, key=len):
        for plural in kb.grammar.keys(by_key[key].text)[1:] if key in by_key else ():
            if other := by_key.pop(plural, None):
                one = by_key[key]
                notes = one.notes + other.notes
                right = one.probability * one.notes + other.probability * other.notes
                coded = max(one, other, key=lambda each: each.confidence)
                by_key[key] = replace(coded, text=one.text, notes=notes, probability=right / notes)
    return by_key.values()


def _with_codes(kb: Store, candidate: Candidate, gain: float) -> Suggestion:
    text, label = candidate.text, candidate.label
    own = label.code or (candidate.code if candidate.confidence >= MIN_PROBABILITY else None)
    codes = [own] if own and own != NO_CODE else []
    likely = bool(codes)
    if label.is_organism:
        # An everyday word that is merely near some name has no code from it.
        fuzzy = kb.grammar.frequency(text) < zipf.MISSPELLING
        hits = [h for h in search(kb, text, limit=_CODES) if h.name.kind.name not in NOT_NAMES]
        hits = [hit for hit in hits if fuzzy or hit.match != "fuzzy"]
        likely |= bool(hits) and hits[0].match == "linked" and hits[0].similarity >= MIN_PROBABILITY
        codes += [hit.code for hit in hits]
    if terminology := kb.terminologies.get(label):
        ranked = linear.ranked(WEIGHTS, TermRanker().candidates(kb, terminology, text))
        codes = [code for code, share in ranked[:_CODES] if share >= _LEAST_PROBABILITY]
        likely = bool(codes) and ranked[0][1] >= MIN_PROBABILITY
    else:
        codes = list(dict.fromkeys(map(kb.current, codes)))[:_CODES]
    return Suggestion(text, gain, candidate.notes, codes, likely, candidate.language, label)
