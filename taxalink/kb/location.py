"""Where KB files live."""

from pathlib import Path

import platformdirs

CORE = Path(__file__).parent / "data" / "core.sqlite"


def user_kb() -> Path:
    """Where `kb build` writes by default."""
    return platformdirs.user_data_path("taxalink", appauthor=False) / "kb.sqlite"


def default_kb() -> Path:
    """The user's KB once it is built; until then the bundled core."""
    return user_kb() if user_kb().exists() else CORE
