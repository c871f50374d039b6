"""Searching around a recipe with Optuna."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import optuna
from optuna.storages.journal import JournalFileBackend, JournalStorage
from optuna.trial import TrialState

from taxalink.core import Document
from taxalink.core.document import labels_of
from taxalink.core.labels import covered_labels
from taxalink.kb import Store
from taxalink.kb.database import fingerprint
from taxalink.labeling.aggregation import Weights
from taxalink.labeling.function_set import FunctionSet
from taxalink.models.checkpoint import digest
from taxalink.models.network import Network, load_encoder
from taxalink.models.phases import Preparation, gated
from taxalink.models.recipe import Recipe
from taxalink.models.search_space import search_space
from taxalink.models.tags import TagSet
from taxalink.models.trainer import Trainer
from taxalink.support.errors import TaxalinkError
from taxalink.support.files import replacing

log = logging.getLogger(__name__)


def tune(
    output: Path,
    gold: Sequence[Document],
    kb: Store,
    functions: FunctionSet,
    recipe: Recipe,
    trials: int,
) -> None:
    """Write the best recipe. Trials are logged beside it, and a second run goes on from them."""
    tag_set = TagSet(covered_labels(labels_of(gold)))
    encoder, windows = load_encoder(recipe)
    weights = Weights(kb.language.weights)
    phases = Preparation(kb, functions, weights, windows, tag_set, recipe).phases([], gold)
    if not phases or not phases[0].held_out:
        raise TaxalinkError("no note is held out to score on. Give more gold, or raise held_out.")
    _, phases = gated(Network(encoder, tag_set, recipe), phases, recipe)
    (phase,) = phases
    space = search_space(recipe, phase.data)

    def objective(trial: optuna.Trial) -> float:
        def report(number: int, score: float) -> None:
            trial.report(score, number)
            if trial.should_prune():
                raise optuna.TrialPruned

        settings = replace(recipe, **trial.params)
        network = Network(load_encoder(settings)[0], tag_set, settings)
        trainer = Trainer(network, settings, on_check=report, every_piece=not recipe.use_votes)
        return trainer.fit([replace(phase, budget=settings.gold_tokens)])

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    with replacing(output) as draft:
        storage = JournalStorage(JournalFileBackend(str(output.with_suffix(".trials.jsonl"))))
        name = fingerprint(
            digest(gold), recipe, space, kb.facts["fingerprint"], functions.fingerprint
        )
        study = optuna.create_study(
            storage=storage, study_name=name, direction="maximize", load_if_exists=True
        )
        while (
            done := len(study.get_trials(states=(TrialState.COMPLETE, TrialState.PRUNED)))
        ) < trials:
            log.info(f"Trial {done + 1} of {trials}")
            # Seeded by the trial, so that a second run does not draw the first one's again.
            study.sampler = optuna.samplers.TPESampler(seed=(recipe.seed + done) % 2**32)
            if not done:  # also if the first trial was killed
                study.enqueue_trial({setting: getattr(recipe, setting) for setting in space})
            trial = study.ask(space)
            try:
                study.tell(trial, objective(trial))
            except optuna.TrialPruned:
                study.tell(trial, state=TrialState.PRUNED)
        scored = study.get_trials(states=(TrialState.COMPLETE,))
        best = max(scored, key=lambda trial: trial.values)  # of equals, the earliest
        draft.write_text(replace(recipe, **best.params).as_toml(), "utf-8")
    log.info(f"Best held-out F1: {best.value:.4f}. The given recipe's: {scored[0].value:.4f}")
