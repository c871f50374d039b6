"""Catalan. It builds on Spanish, since notes mix the two inside a sentence."""

from pathlib import Path

from taxalink.core import Language
from taxalink.functions import BUILT_IN
from taxalink.languages import es

LANGUAGE = Language(Path(__file__).parent, BUILT_IN, base=es.LANGUAGE)
