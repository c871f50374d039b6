"""Training settings, as TOML."""

import json
import tomllib
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields, replace
from math import inf
from pathlib import Path

from taxalink.support.errors import TaxalinkError
from taxalink.support.files import overlaid, read_settings

_BUNDLED = Path(__file__).parent / "recipes"
_SHARES = ("routine_sentences", "blind_sentences", "hidden_votes", "swapped_names", "unsure_weight")
_FROM_ZERO = ("layers", "weak_tokens", "gold_tokens", "warmup_steps", "batch_sentences", "context")
_RANGES: dict[str, tuple[float, float]] = {
    **dict.fromkeys((*_SHARES, "weight_decay", "doubt"), (0, 1)),
    **dict.fromkeys(("unvoted_weight", "add_at", "drop_at"), (0, 1)),
    **dict.fromkeys(("masked_pieces", "swapped_mentions"), (0, 1)),
    **dict.fromkeys((*_FROM_ZERO, "no_gold_tokens", "distrust", "reach", "margin"), (0, inf)),
    "seed": (0, 2**32),
    "held_out": (0, 0.5),
    "learning_rate": (1e-9, 1),
    "adam_epsilon": (1e-12, 1),
    "window": (32, inf),
}


@dataclass(frozen=True)
class Recipe:
    """`recipes/default.toml` explains each setting."""

    encoder: str
    layers: int
    seed: int
    max_notes: int
    learn_names: bool
    embedder: str
    translate: bool
    weak_tokens: int
    gold_tokens: int
    max_epochs: int
    held_out: float
    checks: int
    learning_rate: float
    head_rate_factor: float
    weight_decay: float
    adam_epsilon: float
    warmup_steps: int
    freeze_embeddings: bool
    batch_sentences: int
    batch_tokens: int
    window: int
    context: int
    routine_sentences: float
    use_votes: bool
    blind_sentences: float
    hidden_votes: float
    doubt: float
    reach: int
    margin: float
    swapped_names: float
    unsure_weight: float
    no_gold_tokens: int
    unvoted_weight: float
    distrust: float
    masked_pieces: float
    swapped_mentions: float
    add_at: float
    drop_at: float
    quantise: bool
    impact_taggers: bool

    @property
    def passage_reach(self) -> int:
        """A recipe that asks for other sentences as context is given whole sentences."""
        return 0 if self.context else self.reach

    def as_toml(self) -> str:
        """Return the recipe as TOML, whose strings, numbers and booleans are written as in JSON."""
        return "".join(f"{key} = {json.dumps(value)}\n" for key, value in asdict(self).items())


RecipeSource = Recipe | Path | str | Mapping[str, object]


def load_recipe(source: RecipeSource = "default", encoder: Path | str | None = None) -> Recipe:
    """Load a bundled recipe by name, or lay a TOML file or a dict of settings over the default.

    `encoder` stands for the embedder too, so that nothing else is downloaded.
    """
    recipe = source if isinstance(source, Recipe) else _read(source)
    if not encoder:
        return recipe
    return replace(recipe, encoder=str(encoder), embedder=str(encoder), translate=False)


def _read(source: Path | str | Mapping[str, object]) -> Recipe:
    bundled = {path.stem: path for path in sorted(_BUNDLED.glob("*.toml"))}
    defaults = tomllib.loads(bundled["default"].read_text("utf-8"))
    path: Path | str
    if isinstance(source, Mapping):
        settings = overlaid(defaults, source, path := "the recipe")
    elif (path := bundled.get(str(source), Path(source))).exists():
        settings = read_settings(path, defaults)
    else:
        raise TaxalinkError(
            f"{source}: no such recipe. Give a TOML file, or: {', '.join(bundled)}."
        )
    for field in fields(Recipe):
        bounds = _RANGES.get(field.name, (1, inf))
        if problem := _problem(settings[field.name], field.type, *bounds):
            raise TaxalinkError(f"{path}: '{field.name}' must be {problem}.")
    return Recipe(**settings)


def _problem(value: object, kind: object, low: float, high: float) -> str | None:
    if kind is str:
        return None if isinstance(value, str) else "text in quotation marks"
    if kind is bool:
        return None if isinstance(value, bool) else "true or false"
    if isinstance(value, int | float) and type(value) in (int, kind) and low <= value <= high:
        return None
    number = "a whole number" if kind is int else "a number"
    return f"{number} from {low} " + ("up" if high == inf else f"to {high}")
