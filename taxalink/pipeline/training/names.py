"""The stage of a model folder that holds the learned names."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from taxalink.core import BUILT_IN_LABELS, NO_CODE, Document, Mention
from taxalink.labeling.aggregation import Weights
from taxalink.labeling.function_set import FunctionSet
from taxalink.labeling.weak import by_rules
from taxalink.linker.ranker import Ranker
from taxalink.models.discovery.learned import Candidate, LearnedNames
from taxalink.models.discovery.learning import checked, learn_names
from taxalink.models.discovery.word_vectors import Embedder
from taxalink.pipeline.knowledge_base import KnowledgeBase
from taxalink.pipeline.training.checks import failed_labels
from taxalink.pipeline.training.stack import Stack

if TYPE_CHECKING:
    from taxalink.models.vectors import Vectors

log = logging.getLogger(__name__)


def fit_names(
    weak: Sequence[Document],
    gold: Sequence[Document],
    kb: KnowledgeBase,
    functions: FunctionSet,
    weights: Weights,
    vectors: "Vectors | None",
    ranker: Ranker,
) -> LearnedNames:
    log.info("Looking for names that the functions miss")
    embedder = Embedder(vectors, vectors.translates) if vectors else None
    names = learn_names(weak, kb, functions, weights, embedder)
    if ranker.by_meaning:
        linked = (_relinked(each, ranker, kb, functions) for each in names.believed)
        names = replace(names, believed=tuple(linked))
    return checked(names, gold, by_rules(gold, *names.applied(kb, functions), weights))


def kept_names(names: LearnedNames, held_out: Sequence[Document], rules: Stack) -> LearnedNames:
    """Return the names, with those that do not help on the held-out notes made suggestions.

    The names and the glossary of a language that those notes lack cannot be scored, and stay.
    """
    languages = {None, *(note.language for note in held_out)}
    used = {each.label for each in names.believed if each.language in languages}
    translated = [each for each in names.glossaries if each.language in languages]
    used.update(BUILT_IN_LABELS if translated else ())
    with_names = rules.adding(names=names)
    failed = failed_labels("the list of learned names", held_out, rules, with_names, used)
    dropped = [n for n in names.believed if n.label in failed and n.language in languages]
    names = names.doubting(dropped)
    if failed.issuperset(BUILT_IN_LABELS):
        names = replace(names, glossaries=tuple(g for g in names.glossaries if g not in translated))
    # Now that they have given their verdict, these notes may correct single names as the rest did.
    found = by_rules(held_out, *names.applied(rules.kb, rules.functions), rules.pipeline.weights)
    return checked(names, held_out, found)


def _relinked(
    word: Candidate, ranker: Ranker, kb: KnowledgeBase, functions: FunctionSet
) -> Candidate:
    """With the ranker's code if it has one, since that weighs spelling and meaning together."""
    if word.is_latin or not word.label.is_organism:
        return word
    mention = Mention(0, len(word.text), word.label, word.text)
    (link,) = ranker.link(
        *functions.vote(Document("", word.text), kb.in_language(word.language)), [mention]
    )
    if link.code == NO_CODE:
        return word
    return replace(word, code=link.code, confidence=link.confidence or 0.0)
