"""`taxalink audit`."""

from pathlib import Path
from typing import Annotated

import typer

from taxalink import api
from taxalink.commands.options import Inputs, ModelOption, Rules, Tables, fail_if_skipped
from taxalink.commands.terminal import print_rows, say
from taxalink.formats.notes import STDIN
from taxalink.formats.source import AUDIT_CHOSEN, AUDIT_RANDOM
from taxalink.support.errors import TaxalinkError


def audit(
    inputs: Inputs,
    rules: Rules,
    tables: Tables,
    model: ModelOption = None,
    output: Annotated[
        Path, typer.Option("--output", "-o", help="The folder that keeps the answers.")
    ] = Path("audit"),
    teach: Annotated[
        bool, typer.Option("--teach", help="Ask what would teach 'train' the most.")
    ] = False,
    limit: Annotated[int, typer.Option(min=1, help="How many questions, in all.")] = 150,
    seed: Annotated[int, typer.Option(help="The seed of the random order.")] = 0,
) -> None:
    """Check a random sample, a key each, to estimate precision and recall. Run it again to resume.

    Example: taxalink audit notes/ --lfs mine.py
    """
    from taxalink.commands.audit_keys import Dialogue

    if str(STDIN) in inputs:
        raise TaxalinkError("audit reads its keys from stdin. Give the notes as files.")
    read = tables.notes(inputs)
    state = api.audit(
        read, output=output, teach=teach, limit=limit, seed=seed, model=model, **rules._asdict()
    )
    Dialogue(state).run()
    say(f"Answered {state.answered} of {len(state.questions)}.")
    if teach and state.answered:
        say(f"To learn from them, give 'train' --gold {output / AUDIT_CHOSEN}")
    elif state.answered:
        print()
        rows = state.estimates()
        print_rows(rows.columns, (row.values() for row in rows), header=True)
        say(f"The intervals are of 95%. To score another model, use {output / AUDIT_RANDOM}")
    fail_if_skipped(read)
