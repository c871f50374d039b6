"""`tune`, on a tiny random encoder."""

from dataclasses import asdict, replace
from pathlib import Path
from types import SimpleNamespace

import pytest

from taxalink.models import search_space as spaces
from taxalink.models.recipe import load_recipe
from taxalink.models.search_space import search_space
from taxalink.models.trainer import Trainer

TEXT = "El zorbo come tabaco ."
LIMITS = [
    {"learning_rate": 1, "weight_decay": 1, "max_epochs": 1, "batch_tokens": 1},
    {"learning_rate": 1e-9, "weight_decay": 0, "gold_tokens": 1, "head_rate_factor": 1},
]


def sentences(count):
    return [SimpleNamespace(routine=False, window=SimpleNamespace(pieces=range(100)))] * count


@pytest.fixture
def tune(cli, write_encoder, write_corpus):
    corpus = write_corpus("c", {f"n{n}": (TEXT, [("zorbo", "SPECIES", "777")]) for n in range(20)})
    options = ("--gold", corpus, "-o", "best.toml", "--encoder", write_encoder("encoder", [TEXT]))
    return lambda trials, *more: cli("tune", *options, "--trials", trials, *more)


@pytest.fixture
def tried(monkeypatch):
    """Replace training by a list of scores, and record each trial's recipe and budget."""
    record = SimpleNamespace(scores=[], recipes=[], budgets=[])

    def fit(self, phases):
        if (score := record.scores.pop(0)) is None:
            raise KeyboardInterrupt
        record.recipes.append(self._recipe)
        record.budgets.append(phases[0].budget)
        return score

    monkeypatch.setattr(Trainer, "fit", fit)
    return record


@pytest.mark.parametrize("source", ["default", "fast", "portable", "sinai", "flert", *LIMITS])
def test_the_ranges_hold_the_recipe_and_only_valid_values(source):
    recipe = load_recipe(source)
    for setting, values in search_space(recipe, sentences(3)).items():
        assert values.low <= getattr(recipe, setting) <= values.high
        for end in (values.low, values.high):
            assert getattr(load_recipe(asdict(recipe) | {setting: end}), setting) == end


def test_only_settings_that_take_effect_are_searched():
    always = {"learning_rate", "head_rate_factor", "warmup_steps", "weight_decay"}
    default, sinai = load_recipe(), load_recipe("sinai")
    assert search_space(default, sentences(2000)).keys() - always == {"gold_tokens", "batch_tokens"}
    assert search_space(default, sentences(3)).keys() - always == {"max_epochs", "batch_tokens"}
    assert search_space(sinai, sentences(3)).keys() - always == {"max_epochs", "batch_sentences"}


def test_tune_goes_on_where_it_stopped(tune):
    assert tune(2).err.count("Trial ") == 2
    again = tune(3).err
    assert (again.count("Trial "), "Trial 3 of 3" in again) == (1, True)
    assert 1e-5 < load_recipe("best.toml").learning_rate < 1.1e-4


def test_the_recipe_is_tried_first_even_after_a_kill_and_stays_unless_beaten(tune, tried):
    given, tried.scores = load_recipe("sinai", "encoder"), [None, 0.5, 0.4, 0.5, 0.6]
    assert tune(3).status == 130
    assert "The given recipe's: 0.5000" in tune(3).err
    assert tried.recipes[0] == load_recipe("best.toml") == given
    tune(4)
    assert load_recipe("best.toml") == tried.recipes[3] != given


def test_a_trial_trains_on_its_own_budget(tune, tried):
    Path("r.toml").write_text(replace(load_recipe("portable"), gold_tokens=200).as_toml())
    tried.scores = [0.5] * 3
    tune(3, "--recipe", "r.toml")
    assert tried.budgets == [recipe.gold_tokens for recipe in tried.recipes] != [200] * 3


def test_trials_from_other_ranges_are_not_used(tune, tried, monkeypatch):
    tried.scores = [0.1, 0.9, 0.5]
    tune(2)
    monkeypatch.setattr(spaces, "_RATE_FACTOR", 2)
    assert "Best held-out F1: 0.5000" in tune(1).err
