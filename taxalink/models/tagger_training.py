"""Training a tagger and writing its folder."""

import logging
from collections.abc import Sequence, Set
from dataclasses import replace
from pathlib import Path

from taxalink.core import Document
from taxalink.core.document import labels_of
from taxalink.core.labels import covered_labels
from taxalink.kb import Store
from taxalink.labeling.aggregation import Weights
from taxalink.labeling.function_set import FunctionSet
from taxalink.models import portable
from taxalink.models.amendments import Thresholds
from taxalink.models.checkpoint import Checkpoint
from taxalink.models.export import check_exportable, export
from taxalink.models.network import Network, load_encoder, special_tokens
from taxalink.models.phases import Preparation, from_text_alone, gated
from taxalink.models.portable_network import is_portable, write_portable
from taxalink.models.recipe import Recipe
from taxalink.models.tags import TagSet
from taxalink.models.trainer import Trainer

log = logging.getLogger(__name__)

_EMPTY_PER_MARKED = 2  # sentences with no mention that an epoch keeps for each that has one


class TaggerTraining:
    """The constructor loads the encoder, and refuses one that could not be exported."""

    def __init__(self, recipe: Recipe) -> None:
        self._recipe = recipe
        encoder, self._windows = load_encoder(recipe)
        network = Network(encoder, TagSet(), recipe)
        check_exportable(network, recipe)
        self._portable = not recipe.use_votes and is_portable(network)
        self._special = special_tokens(recipe)
        if not (recipe.use_votes or self._portable):
            log.warning(
                "transformers has no plain token classifier for this encoder, so 'export' will "
                "refuse the model. For that, choose a BERT or a RoBERTa."
            )

    def fit(
        self,
        folder: Path,
        weak: Sequence[Document],
        gold: Sequence[Document],
        kb: Store,
        functions: FunctionSet,
        weights: Weights,
        checkpoint: Checkpoint,
    ) -> None:
        recipe, windows = self._recipe, self._windows
        tag_set = TagSet(covered_labels(labels_of([*weak, *gold])))
        network = Network(load_encoder(recipe)[0], tag_set, recipe)
        phases = Preparation(kb, functions, weights, windows, tag_set, recipe).phases(weak, gold)
        gate, phases = gated(network, phases, recipe)
        Trainer(network, recipe, checkpoint, every_piece=not recipe.use_votes).fit(phases)
        log.info("Exporting the tagger")
        export(network, gate, windows, recipe, phases, folder)
        if self._portable:
            write_portable(network.cpu(), windows, self._special, folder / portable.FOLDER)

    def fit_amending(
        self,
        folder: Path,
        weak: Sequence[Document],
        gold: Sequence[Document],
        suggested: Set[str],
        kb: Store,
        checkpoint: Checkpoint,
    ) -> None:
        """Train a tagger that reads the text alone. One that saw the votes would copy them."""
        recipe, tag_set = replace(self._recipe, use_votes=False), TagSet(labels_of(weak))
        phase = from_text_alone(weak, gold, suggested, kb, self._windows, tag_set, recipe)
        mask = self._windows.tokenizer.token_to_id(self._special.get("mask_token", ""))
        phase = replace(phase, mask=mask)
        empty = sum(example.routine for example in phase.data)
        share = _EMPTY_PER_MARKED * (len(phase.data) - empty) / max(empty, 1)
        recipe = replace(recipe, routine_sentences=min(1, share))
        network = Network(load_encoder(self._recipe)[0], tag_set, recipe)
        Trainer(network, recipe, checkpoint).fit([phase])
        log.info("Exporting the tagger")
        thresholds = Thresholds(recipe.add_at, recipe.drop_at)
        export(network, None, self._windows, recipe, [phase], folder, thresholds)
