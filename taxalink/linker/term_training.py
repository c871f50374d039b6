"""Fitting a terminology's ranker to its own synonyms, and giving it the codes of any gold."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from taxalink.core import NO_CODE, Code, Document, Label
from taxalink.kb import Store
from taxalink.kb.terms import stems, term_key
from taxalink.lexicon.note import Note
from taxalink.linker.meaning import Nearest
from taxalink.linker.term_ranker import TermRanker, in_full
from taxalink.linker.training import Choice, refitted
from taxalink.support.progress import progress

_MOST_NAMES = 1500
_ABSENT = 0.15  # the share of examples whose concept is taken out, so that none may fit
# Names out of context say nothing of these features, nor of how often notes speak of a concept.
_OF_NOTES = (
    *("in_note", "is_frequent", "code_annotated", "like_annotated"),
    *("has_many_names", "holds_rivals", "has_children", "says_more"),
)


def fit_term_ranker(
    label: Label,
    weak: Sequence[Document],
    gold: Sequence[Document],
    kb: Store,
    seed: int,
    by_meaning: Nearest | None,
) -> TermRanker:
    rng, terminology = random.Random(seed), kb.terminologies[label]
    priors = Counter(code for note in weak for code in _codes(note, label))
    ranker = TermRanker(priors=priors, by_meaning=by_meaning)
    weights = refitted(ranker.weights, list(_of_names(ranker, kb, label, rng)), _OF_NOTES)
    annotations: dict[str, Counter[Code]] = {}
    for document in (each for each in gold if _codes(each, label)):
        note = Note.read(document, kb)
        coded = (
            (in_full(note, m), code)
            for m in document.mentions
            if m.label == label and m.code and (code := terminology.find(m.code))
        )
        for key, code in dict.fromkeys((stems(term_key(text)), code) for text, code in coded):
            annotations.setdefault(key, Counter())[code] += 1
    return replace(ranker, weights=weights, annotations=annotations)


def _codes(note: Document, label: Label) -> set[Code]:
    return {m.code for m in note.mentions if m.label == label and m.code}


def _of_names(ranker: TermRanker, kb: Store, label: Label, rng: random.Random) -> Iterator[Choice]:
    """Yield examples of names that are hidden from the terminology, or are written otherwise."""
    terminology = kb.terminologies[label]
    names = [name for name in terminology.names() if name.code and name.scope.implies_concept]
    counts = Counter(name.code for name in names)
    for name in progress(rng.sample(names, min(len(names), _MOST_NAMES)), f"Names of {label}"):
        hidden = counts[name.code] > 1 and rng.random() < 0.7
        text = term_key(name.text) if hidden else _reworded(term_key(name.text).split(), rng)
        found, right = ranker.candidates(kb, terminology, text, hidden=hidden), name.code or NO_CODE
        if rng.random() < _ABSENT:
            kin = terminology.ancestors(right)
            found = {c: e for c, e in found.items() if right not in terminology.ancestors(c)}
            yield Choice({c: e for c, e in found.items() if c not in kin}, NO_CODE)
        elif right in found:
            yield Choice(found, right)


def _reworded(words: list[str], rng: random.Random) -> str:
    """Return a name misspelt, shortened or reordered."""
    at, change = rng.randrange(len(words)), rng.choice(["misspell", "shorten", "reorder"])
    if change == "shorten" and len(words) > 2:
        del words[at]
    elif change == "reorder" and len(words) > 1:
        words.append(words.pop(0))
    elif len(word := words[at]) > 4:
        slip = rng.randrange(1, len(word))
        words[at] = word[:slip] + word[slip + 1 :]
    return " ".join(words)
