"""The clinical cues of a language, from its data file."""

import tomllib
from pathlib import Path

from taxalink.labeling.phrase import Phrase

_SPANISH = tomllib.loads((Path(__file__).parent / "data" / "es.toml").read_text("utf-8"))
ASSERTION = {kind: Phrase(*cues) for kind, cues in _SPANISH["assertion"].items()}
IMPACT = {kind: Phrase(*cues) for kind, cues in _SPANISH["impact"].items()}
