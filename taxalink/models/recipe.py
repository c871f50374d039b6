"""Training settings, as TOML."""

import tomllib
from dataclasses import dataclass, fields
from math import inf
from pathlib import Path

from taxalink.errors import TaxalinkError
from taxalink.files import read_text

_BUNDLED = Path(__file__).parent / "recipes"
_SHARES = ("empty_sentences", "blind_sentences", "hidden_votes")
_RANGES = dict.fromkeys(_SHARES, (0, 1)) | {
    "seed": (0, 2**32),
    "learning_rate": (1e-9, 1),
    "window": (32, inf),
}


@dataclass(frozen=True)
class Recipe:
    """`recipes/default.toml` explains each setting."""

    encoder: str
    seed: int
    max_notes: int
    weak_tokens: int
    gold_tokens: int
    max_epochs: int
    learning_rate: float
    batch_tokens: int
    window: int
    empty_sentences: float
    blind_sentences: float
    hidden_votes: float


def load_recipe(name: str | Path = "default") -> Recipe:
    """A bundled recipe by name, or a TOML file laid over the default."""
    bundled = {path.stem: path for path in sorted(_BUNDLED.glob("*.toml"))}
    path = bundled.get(str(name), Path(name))
    if not path.exists():
        raise TaxalinkError(f"{name}: no such recipe. Give a TOML file, or: {', '.join(bundled)}.")
    try:
        own = tomllib.loads(read_text(path).removeprefix("\ufeff"))
    except tomllib.TOMLDecodeError as error:
        raise TaxalinkError(f"{path}: not valid TOML: {error}. Mend that line.") from None
    settings = tomllib.loads(bundled["default"].read_text("utf-8"))
    types = {field.name: field.type for field in fields(Recipe)}
    for key, value in own.items():
        if key not in types:
            raise TaxalinkError(f"{path}: '{key}' is not a setting. Use: {', '.join(types)}.")
        if problem := _problem(value, types[key], *_RANGES.get(key, (1, inf))):
            raise TaxalinkError(f"{path}: '{key}' must be {problem}.")
    return Recipe(**settings | own)


def _problem(value: object, kind: object, low: float, high: float) -> str | None:
    if kind is str:
        return None if isinstance(value, str) else "text in quotation marks"
    if isinstance(value, int | float) and type(value) in (int, kind) and low <= value <= high:
        return None
    number = "a whole number" if kind is int else "a number"
    return f"{number} from {low} " + ("up" if high == inf else f"to {high}")
