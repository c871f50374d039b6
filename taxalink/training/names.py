"""The stage of a model folder that holds the learned names."""

import logging
from collections.abc import Sequence

from taxalink.core import Document
from taxalink.discovery.learned import LearnedNames
from taxalink.discovery.learning import checked, learn_names
from taxalink.discovery.meaning import Embedder
from taxalink.errors import TaxalinkError
from taxalink.knowledge_base import KnowledgeBase
from taxalink.labeling.aggregation import Weights
from taxalink.labeling.function_set import FunctionSet
from taxalink.labeling.weak import by_rules
from taxalink.models.recipe import Recipe

log = logging.getLogger(__name__)


def load_embedder(recipe: Recipe) -> Embedder | None:
    """One that cannot be loaded is an error only if it is the encoder too."""
    from taxalink.models.vectors import Vectors

    if not recipe.embedder:
        return None
    try:
        return Embedder(Vectors(recipe), recipe.translate)
    except TaxalinkError as error:
        if recipe.embedder == recipe.encoder:
            raise
        log.warning("%s Going on with no embedder, which learns fewer names.", error)
        return None


def fit_names(
    weak: Sequence[Document],
    gold: Sequence[Document],
    kb: KnowledgeBase,
    functions: FunctionSet,
    weights: Weights,
    embedder: Embedder | None,
) -> LearnedNames:
    log.info("Looking for names that the functions miss")
    names = learn_names(weak, kb, functions, weights, embedder)
    return checked(names, gold, by_rules(gold, *names.applied(kb, functions), weights))
