"""`taxalink fetch`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from taxalink.commands.terminal import say
from taxalink.formats import livingner
from taxalink.support.errors import TaxalinkError


class Dataset(StrEnum):
    LIVINGNER = "livingner"


def fetch(
    dataset: Annotated[Dataset, typer.Argument(help="The corpus.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A new folder. Default: its name.")
    ] = None,
    url: Annotated[
        str, typer.Option(envvar="TAXALINK_LIVINGNER_URL", help="A mirror of its zip archive.")
    ] = livingner.URL,
    sha256: Annotated[str, typer.Option(help="The archive's checksum.")] = livingner.SHA256,
) -> None:
    """Download the LivingNER corpus, check it and unpack it.

    Example: taxalink fetch livingner -o livingner/
    """
    from taxalink.support.downloads import fetch_zip

    if len(sha256) != len(livingner.SHA256):
        raise TaxalinkError("--sha256 takes 64 hexadecimal digits.")
    fetch_zip(url, folder := output or Path(dataset), f"sha256:{sha256}")
    say(f"Wrote {folder}. LivingNER is by Miranda-Escalada et al. (2022), under CC BY 4.0.")
    say("Its test_background/ repeats most labelled reports: do not train on it and then score.")
