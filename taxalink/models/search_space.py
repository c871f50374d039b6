"""The ranges of settings that `tune` searches, around a recipe's own."""

from collections.abc import Sequence

from optuna.distributions import BaseDistribution, FloatDistribution, IntDistribution

from taxalink.models.examples import Example, schedule
from taxalink.models.recipe import Recipe

_RATE_FACTOR, _SIZE_FACTOR = 3, 2
# Ranges from zero reach twice the recipe's value, and at least these.
_WARMUP_STEPS, _WEIGHT_DECAY = 100, 0.02


def search_space(recipe: Recipe, gold: Sequence[Example]) -> dict[str, BaseDistribution]:
    """Return a range for each setting, which holds the recipe's value and only valid values.

    Either the budget or the epochs is searched: whichever ends training on this gold.
    """
    batches = schedule(gold, recipe, recipe.gold_tokens)
    spent = sum(len(example.window.pieces) for batch in batches for example in batch)
    length = "gold_tokens" if spent >= recipe.gold_tokens else "max_epochs"
    batch_size = "batch_sentences" if recipe.batch_sentences else "batch_tokens"
    rate, factor = recipe.learning_rate, recipe.head_rate_factor
    return {
        "learning_rate": FloatDistribution(
            max(1e-9, rate / _RATE_FACTOR), min(1, rate * _RATE_FACTOR), log=True
        ),
        "head_rate_factor": FloatDistribution(
            max(1, factor / _RATE_FACTOR), factor * _RATE_FACTOR, log=True
        ),
        "warmup_steps": IntDistribution(0, max(_WARMUP_STEPS, 2 * recipe.warmup_steps)),
        "weight_decay": FloatDistribution(0, min(1, max(_WEIGHT_DECAY, 2 * recipe.weight_decay))),
        **{setting: _around(getattr(recipe, setting)) for setting in (length, batch_size)},
    }


def _around(size: int) -> IntDistribution:
    return IntDistribution(max(1, size // _SIZE_FACTOR), size * _SIZE_FACTOR, log=True)
