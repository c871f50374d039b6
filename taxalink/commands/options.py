"""The options that these commands share."""

from pathlib import Path
from typing import Annotated

import typer

ModelOption = Annotated[Path | None, typer.Option(help="A model folder. Default: rules alone.")]
LfsOption = Annotated[
    Path | None, typer.Option("--lfs", help="A Python file of your own labeling functions.")
]
