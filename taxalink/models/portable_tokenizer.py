"""A tokenizer for transformers that gives raw text the pieces that `Windows` gives our tokens."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from taxalink.core.tokens import TOKEN
from taxalink.models.portable import TOKENIZER, TOKENIZER_CONFIG
from taxalink.models.windows import Windows

_OUR_TOKENS = {
    "type": "Split",
    "pattern": {"Regex": TOKEN.pattern},
    "behavior": "Removed",
    "invert": True,
}
# Every token starts as if after a space. That space is not in the text, so offsets are not trimmed.
_AFTER_A_SPACE = {"add_prefix_space": True, "prepend_scheme": "always", "trim_offsets": False}


def write_tokenizer(windows: Windows, special: Mapping[str, str], folder: Path) -> None:
    """Write the tokenizer's files. `special` maps roles, such as `pad_token`, to their tokens."""
    tokenizer = json.loads(windows.tokenizer.to_str())
    steps = [_OUR_TOKENS, *filter(None, [_after_a_space(tokenizer["pre_tokenizer"])])]
    tokenizer["pre_tokenizer"] = {"type": "Sequence", "pretokenizers": steps}
    tokenizer["post_processor"] = _after_a_space(tokenizer["post_processor"])
    config = {
        # An encoder's own class would replace the pre-tokenizer with its usual one.
        "tokenizer_class": "PreTrainedTokenizerFast",
        "model_max_length": windows.size,
        "model_input_names": ["input_ids", "attention_mask"],
        "split_special_tokens": True,  # "<s>" in a note is text
        "pad_token": windows.tokenizer.encode("a").tokens[-1],  # for an encoder that has none
        **special,
    }
    (folder / TOKENIZER).write_text(json.dumps(tokenizer, ensure_ascii=False), "utf-8")
    (folder / TOKENIZER_CONFIG).write_text(json.dumps(config, indent=2) + "\n", "utf-8")


def _after_a_space(part: Any) -> Any:
    if isinstance(part, dict):
        return {key: _AFTER_A_SPACE.get(key, _after_a_space(value)) for key, value in part.items()}
    return list(map(_after_a_space, part)) if isinstance(part, list) else part
