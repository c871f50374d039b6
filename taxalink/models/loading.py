"""Reading a part of a model folder."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from taxalink.support.errors import TaxalinkError

T = TypeVar("T")


def loaded(path: Path, load: Callable[[Path], T]) -> T:
    try:
        return load(path)
    except (PermissionError, ImportError):
        raise
    except Exception as error:  # ONNX Runtime and tokenizers raise nothing more specific
        raise TaxalinkError(
            f"{path}: missing or damaged ({type(error).__name__}). "
            "Copy the model folder again, or train a new one."
        ) from None
