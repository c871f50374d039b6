"""Loading a pretrained model with transformers."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import transformers

from taxalink.support.errors import TaxalinkError


@contextmanager
def loading(source: Path | str, kind: str, expected: str) -> Iterator[None]:
    """Silence transformers, and turn a failure in the block into a message for the user.

    The message calls the model its `kind`, and says that a folder should hold what is `expected`.
    """
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield
    except Exception as error:  # the hub, the tokenizer and safetensors each raise their own
        cause = str(error).partition("\n")[0]
        raise TaxalinkError(
            f"{source}: this {kind} cannot be loaded ({cause}). Give a folder that holds "
            f"{expected} with its tokenizer, or the name of one on a hub you can reach."
        ) from None
