"""Checks that the packages of an optional extra are installed."""

from importlib.util import find_spec

from taxalink.support.errors import TaxalinkError

_MODULES = {
    "train": ("torch", "transformers", "onnx", "onnxscript", "optuna"),
    "serve": ("fastapi", "uvicorn"),
}


def missing(extra: str) -> list[str]:
    return [name for name in _MODULES[extra] if not find_spec(name)]


def require_extra(extra: str, job: str) -> None:
    if absent := missing(extra):
        raise TaxalinkError(
            f"{job} needs the '{extra}' extra ({', '.join(absent)} not installed). "
            f'In the taxalink folder run: pip install ".[{extra}]"'
        )
