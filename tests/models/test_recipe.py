from dataclasses import replace
from pathlib import Path

import pytest

from taxalink import TaxalinkError
from taxalink.models.recipe import load_recipe


def test_a_file_needs_only_what_it_changes():
    Path("r.toml").write_bytes(b"\xef\xbb\xbfseed = 7\r\nroutine_sentences = 1\r\n")
    assert load_recipe("r.toml") == replace(load_recipe(), seed=7, routine_sentences=1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sead = 1", "'sead' is not a setting"),
        ("seed = 1.5", "'seed' must be a whole number"),
        ("max_epochs = true", "'max_epochs' must be a whole number from 1 up"),
        ("routine_sentences = 30", "must be a number from 0 to 1"),
        ("quantise = 1", "must be true or false"),
        ("encoder = 3", "must be text"),
        ("learning_rate = 0,1", "not valid TOML"),
    ],
)
def test_a_slip_is_named(text, message):
    Path("r.toml").write_text(text)
    with pytest.raises(TaxalinkError, match=message):
        load_recipe("r.toml")


@pytest.mark.parametrize("name", ["accurate", "sinai", "flert", "flert-impact"])
def test_a_full_size_recipe_keeps_every_layer(name):
    assert load_recipe(name).layers == 0


@pytest.mark.parametrize("name", ["default", "fast", "accurate", "sinai", "flert", "flert-impact"])
def test_a_bundled_recipe_can_be_written_and_read_back(name):
    Path("r.toml").write_text(load_recipe(name).as_toml())
    assert load_recipe("r.toml") == load_recipe(name)
