"""Learning the names that the functions miss."""

import logging
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from taxalink.core import HOMO_SAPIENS, NO_CODE, Document, Label, Mention
from taxalink.core.document import by_language, labels_of
from taxalink.core.labels import covered_labels
from taxalink.core.tokens import name_key
from taxalink.kb import Store
from taxalink.kb.records import LATIN_TOPICS
from taxalink.labeling.aggregation import MIN_PROBABILITY, Weights
from taxalink.labeling.function_set import FunctionSet
from taxalink.labeling.likeness import FEWEST_SURE
from taxalink.labeling.weak import by_rules
from taxalink.linker.ranker import Ranker
from taxalink.models.discovery.glossary import Glossary
from taxalink.models.discovery.latin_names import latin_names
from taxalink.models.discovery.learned import Candidate, LearnedNames, kb_vouches_for
from taxalink.models.discovery.new_words import Words
from taxalink.models.discovery.phrases import phrases
from taxalink.models.discovery.survey import Survey
from taxalink.models.discovery.translation import induce
from taxalink.models.discovery.word_vectors import Embedder

log = logging.getLogger(__name__)

# A mention raises F1 if its chance of being right is over half of F1. Finding and linking each
# count once, so a name with no code must be twice as likely.
_LEAST_GAIN = 0.85
# Some words pass by chance in any notes. They are most of what passes unless the new names are at
# least this share of the known ones.
_LEAST_GAP = 0.3
# About 150 words pass by chance, in a few hundred case reports as in thousands, while the known
# words grow with the notes. So up to this many lexicon words count as known, even if unused.
_MOST_OF_THE_LEXICON = 1000
_LEAST_KEPT = 0.05  # as a probability, for suggestions
_ANNOTATED = 0.9  # the probability that another use of a name that a person marked is a mention
_SHORTEST_NAME = 4  # characters; a shorter one is often another abbreviation elsewhere
_FEWEST_NOTES = 10  # for a glossary

_ByLanguage = Mapping[str | None, Sequence[Document]]


def fit_names(
    weak: Sequence[Document],
    gold: Sequence[Document],
    kb: Store,
    functions: FunctionSet,
    weights: Weights,
    embedder: Embedder | None,
    ranker: Ranker,
) -> LearnedNames:
    log.info("Looking for names that the functions miss")
    names = learn_names(weak, kb, functions, weights, embedder)
    if ranker.by_meaning:
        linked = (_relinked(each, ranker, kb, functions) for each in names.accepted)
        names = replace(names, accepted=tuple(linked))
    return checked(names, gold, by_rules(gold, *names.applied(kb, functions), weights))


def with_annotated(
    names: LearnedNames,
    gold: Sequence[Document],
    kb: Store,
    functions: FunctionSet,
    weights: Weights,
) -> LearnedNames:
    """Add the names that people marked and the functions miss, unless they are everyday words."""
    missed: dict[tuple[str, Label], Candidate] = {}
    for right, note in zip(
        gold, by_rules(gold, *names.applied(kb, functions), weights), strict=True
    ):
        grammar = kb.in_language(note.language).grammar
        found = {(m.start, m.end, m.label) for m in note.mentions}
        for m in right.mentions:
            text = " ".join(m.text.split())
            is_new = (m.start, m.end, m.label) not in found and m.label != Label.DISEASE
            if is_new and len(name_key(text)) >= _SHORTEST_NAME and not grammar.is_ordinary(text):
                code = m.label.code or (m.code if m.label.linked else None)
                missed[name_key(text), m.label] = Candidate(
                    text, m.label, _ANNOTATED, 1, code, _ANNOTATED, language=note.language
                )
    more = replace(names, accepted=(*names.accepted, *missed.values()))
    more = checked(more, gold, by_rules(gold, *more.applied(kb, functions), weights))
    if count := len(more.accepted) - len(names.accepted):
        log.info(f"Learned {count} names from the gold.")
    return more


def learn_names(
    weak: Sequence[Document],
    kb: Store,
    functions: FunctionSet,
    weights: Weights,
    embedder: Embedder | None = None,
) -> LearnedNames:
    """Learn names from weakly labelled notes, and log the outcome for each label."""
    latin = latin_names(weak, kb, _LEAST_GAP)
    accepted, uncertain = list[Candidate](), list[Candidate]()
    more, functions = LearnedNames(tuple(latin)).applied(kb, functions)
    groups = by_language(weak)
    packs = {
        code: notes for code, notes in groups.items() if kb.in_language(code).language.has_pack
    }
    for code, notes in packs.items():
        if len(groups) > 1:
            log.info(f"In {code}:")
        survey = Survey(notes, more.in_language(code), functions, weights)
        sure, unsure = _judged(survey, functions, labels_of(notes), embedder)
        accepted += sure
        uncertain += unsure
    if latin:
        log.info(f"Learned {len(latin)} genera and species that the notes spell out.")
    sizes = {str(code): len(notes) for code, notes in packs.items()}
    others = {code: notes for code, notes in groups.items() if code not in packs}
    glossaries = tuple(_glossaries(others, packs, kb, embedder))
    return LearnedNames((*latin, *accepted), tuple(uncertain), sizes, glossaries)


def _glossaries(
    others: _ByLanguage, packs: _ByLanguage, kb: Store, embedder: Embedder | None
) -> Iterator[Glossary]:
    """Yield a glossary from each language with no pack into the pack that has the most notes."""
    pack = max(packs, key=lambda code: len(packs[code]), default=None)
    for code, notes in others.items():
        if min(len(notes), len(packs.get(pack, ()))) < _FEWEST_NOTES:
            log.warning(
                f"Nothing is learned of the language {code!r}. That takes {_FEWEST_NOTES} of its "
                "notes, and as many in a language that has a pack. Give both with --texts."
            )
        else:
            found = induce(notes, kb.in_language(code), packs[pack], kb.in_language(pack), embedder)
            log.info(f"Learned to translate {len(found.words)} words from {code} into {pack}.")
            yield found


def _judged(
    survey: Survey, functions: FunctionSet, labels: Collection[Label], embedder: Embedder | None
) -> tuple[list[Candidate], list[Candidate]]:
    """Return the accepted candidates and the uncertain ones."""
    found = candidates(survey, labels, embedder)
    accepted: list[Candidate] = []
    for label in labels:
        known = [key for key, word in survey.words.items() if word.is_known_as(label)]
        sure = [each for each in found if each.label == label and _is_sure(each)]
        if len(known) < FEWEST_SURE:
            log.info(f"{label}: the functions mark too few words to learn more from.")
        elif not kb_vouches_for(label):
            log.info(
                f"{label}: the KB cannot vouch for this label, so the {len(sure)} words that look "
                "like it are only suggestions. To see them, run 'lf suggest' on your notes with "
                f"--model, --lfs and --labels {label}. Add the right ones to a word list."
            )
        elif len(sure) < _LEAST_GAP * _all_known(survey.kb, functions, label, known):
            log.info(f"{label}: the functions miss too few words to tell them from chance.")
        else:
            log.info(f"{label}: learned {len(sure)} words, beside the functions' {len(known)}.")
            accepted += sure
    taken = set(accepted)
    return accepted, [c for c in found if c not in taken and c.probability >= _LEAST_KEPT]


def _all_known(kb: Store, functions: FunctionSet, label: Label, known: Sequence[str]) -> int:
    """Return how many words the functions know: `known`, or the lexicon's if it has most."""
    listed = sum(any(name.in_lexicon for name in kb.named(key)) for key in known)
    if 2 * listed < len(known) or not any(f.built_in and f.label == label for f in functions):
        return len(known)
    words = sum(
        (name.code == HOMO_SAPIENS) == (label == Label.HUMAN)
        for name in kb.lexicon()
        if name.names_organism and " " not in name.text and name.kind.name not in LATIN_TOPICS
    )
    return max(len(known), min(words, _MOST_OF_THE_LEXICON))


def candidates(
    survey: Survey, labels: Collection[Label], embedder: Embedder | None = None
) -> list[Candidate]:
    """Return candidate words and phrases, likeliest first, each with its best label per layer."""
    found: list[Candidate] = []
    if not survey.words:
        return found
    words = Words(survey, embedder)
    for label in labels:
        single = list(words.candidates(label))
        found += [*single, *phrases(survey, label, single)]
    best: dict[tuple[str, bool], Candidate] = {}
    for each in sorted(found, key=lambda each: (-each.probability, each.text)):
        best.setdefault((name_key(each.text), each.label.built_in), each)
    return [replace(each, language=survey.kb.language.code) for each in best.values()]


def checked(
    names: LearnedNames, gold: Sequence[Document], found: Iterable[Document]
) -> LearnedNames:
    """Drop the names that the gold mostly leaves unmarked. `found` is its notes, as tagged."""
    balance, covered = Counter[tuple[str, Label]](), covered_labels(labels_of(gold))
    for right, note in zip(gold, found, strict=True):
        places = {(m.start, m.end, m.label) for m in right.mentions}
        for m in (m for m in note.mentions if m.label in covered and right.covers(m.start, m.end)):
            balance[name_key(m.text), m.label] += 1 if (m.start, m.end, m.label) in places else -1
    kept = (each for each in names.accepted if balance[name_key(each.text), each.label] >= 0)
    return replace(names, accepted=tuple(kept))


def _is_sure(candidate: Candidate) -> bool:
    """Return whether to accept a word. Phrases never pass: a wrong one spoils the name in it."""
    probability, single = candidate.probability, " " not in name_key(candidate.text)
    gain = probability * (1 + candidate.confidence)
    return single and probability >= MIN_PROBABILITY and gain >= _LEAST_GAIN


def _relinked(word: Candidate, ranker: Ranker, kb: Store, functions: FunctionSet) -> Candidate:
    """Return the word with the ranker's code, if any. The ranker weighs spelling and meaning."""
    if word.is_latin or not word.label.is_organism:
        return word
    mention = Mention(0, len(word.text), word.label, word.text)
    (link,) = ranker.link(
        *functions.vote(Document("", word.text), kb.in_language(word.language)), [mention]
    )
    if link.code == NO_CODE:
        return word
    return replace(word, code=link.code, confidence=link.confidence or 0.0)
