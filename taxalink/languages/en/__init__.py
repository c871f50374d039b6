"""English."""

from pathlib import Path

from taxalink.core import Language
from taxalink.functions import BUILT_IN

LANGUAGE = Language(Path(__file__).parent, BUILT_IN)
