"""Copying a tagger's weights in transformers' format out of a model folder, with no torch."""

import json
import logging
import shutil
from collections.abc import Mapping
from functools import reduce
from operator import and_
from pathlib import Path
from typing import Any

from taxalink.formats.permissions import permissions
from taxalink.support.errors import TaxalinkError
from taxalink.support.files import check_target, replacing

log = logging.getLogger(__name__)

FOLDER = "transformers"  # in the tagger's folder
CONFIG, WEIGHTS = "config.json", "model.safetensors"
TOKENIZER, TOKENIZER_CONFIG = "tokenizer.json", "tokenizer_config.json"
_FILES = (CONFIG, WEIGHTS, TOKENIZER, TOKENIZER_CONFIG)
_MARKER = "taxalink-export.json"
_HOW = (
    "To train a tagger that can be exported, run: taxalink train --recipe portable --texts NOTES "
    "-o MODEL (with --gold CORPUS too or instead, if you have one). A recipe of your own needs "
    "use_votes = false."
)


def copy_tagger(model: Path, tagger: Path, stage: Mapping[str, Any] | None, output: Path) -> None:
    """Write `output` from the model's `tagger` folder. `stage` is its entry in the manifest."""
    if obstacle := _obstacle(tagger, stage):
        raise TaxalinkError(f"{model}: {obstacle}. {_HOW}")
    files = [tagger / FOLDER / name for name in _FILES]
    for file in files:
        if not _is_whole(file):
            raise TaxalinkError(
                f"{file}: missing or damaged. Copy the model folder again, or train a new one."
            )
    _check_output(model, output)
    allowed = reduce(and_, (permissions(output, table=file) for file in files))
    strategy = _strategy(tagger / FOLDER / TOKENIZER)
    with replacing(output, folder=True, permissions=allowed) as draft:
        draft.mkdir()
        for file in files:
            shutil.copyfile(file, draft / file.name)
        usage = {"task": "token-classification", "aggregation_strategy": strategy}
        (draft / _MARKER).write_text(json.dumps(usage) + "\n", "utf-8")
    log.info('Wrote %s. Load it with aggregation_strategy="%s".', output, strategy)


def _strategy(tokenizer: Path) -> str:
    """Return the aggregation strategy. "first" matches ours, but needs marked word edges."""
    marks = json.loads(tokenizer.read_bytes())["model"].get("continuing_subword_prefix")
    return "first" if marks else "simple"


def _obstacle(tagger: Path, stage: Mapping[str, Any] | None) -> str | None:
    if stage is None:
        return "this model has no tagger, as none was trained or 'train' left it out"
    if stage.get("recipe", {}).get("use_votes"):
        return "its tagger reads the rules' votes, which transformers cannot give it"
    if not (tagger / FOLDER).exists():
        return (
            "this model kept no weights for transformers. An older taxalink trained it, or "
            "transformers has no plain token classifier for its encoder"
        )
    return None


def _is_whole(file: Path) -> bool:
    """Return whether a JSON file parses, or a safetensors file is as long as its header says."""
    try:
        if file.name != WEIGHTS:
            return bool(json.loads(file.read_bytes()))
        size = file.stat().st_size
        with file.open("rb") as stream:
            header = json.loads(stream.read(min(size, int.from_bytes(stream.read(8), "little"))))
            ends = (part["data_offsets"][1] for part in header.values() if "data_offsets" in part)
            return bool(stream.tell() + max(ends) == size)
    except (FileNotFoundError, ValueError):
        return False


def _check_output(model: Path, output: Path) -> None:
    """Allow a new or empty folder, or an earlier export to which nothing was added."""
    if output.resolve().is_relative_to(model.resolve()):
        raise TaxalinkError(f"{output}: this is the model folder, or in it. Choose another name.")
    check_target(output, folder=True)
    names = {path.name for path in output.iterdir()} if output.exists() else set()
    if names and not (_MARKER in names and names <= {_MARKER, *_FILES}):
        raise TaxalinkError(f"{output}: this has files that are no export's. Choose another name.")
