"""`taxalink review`."""

from typing import Annotated

import typer

from taxalink.commands.options import Inputs, ModelOption, Rules, Tables, fail_if_skipped
from taxalink.commands.terminal import say
from taxalink.core import Label
from taxalink.formats.notes import STDIN
from taxalink.models.folder import language_of
from taxalink.pipeline.annotating import load
from taxalink.support.errors import TaxalinkError


def review(
    inputs: Inputs,
    rules: Rules,
    tables: Tables,
    model: ModelOption = None,
    limit: Annotated[int, typer.Option(min=1, help="How many names.")] = 100,
) -> None:
    """Accept, correct or reject suggested names, a key each. Run it again to resume.

    Example: taxalink review notes/
    """
    from taxalink.commands.review_keys import Dialogue
    from taxalink.models.discovery.concordance import Concordance
    from taxalink.models.discovery.review import Review, Verdict
    from taxalink.pipeline.editing import live_editing

    if str(STDIN) in inputs:
        raise TaxalinkError("review reads its keys from stdin. Give the notes as files.")
    with live_editing(rules.kb, rules.language or language_of(model)) as live:
        read = tables.notes(inputs)
        kb, documents = rules.open_kb(model), read.read()
        pipeline = load(model, kb, rules.lfs, labels=rules.labels)
        labels = {*(pipeline.chosen or pipeline.labels.values())} - {Label.DISEASE}
        found = pipeline.suggest(documents, labels, limit)
        read.finish()
        state = Review(found, Concordance(documents, kb), kb, live)
        try:
            if found:
                Dialogue(state, kb).run()
            else:
                say("These notes have no name to review.")
        finally:
            counts = state.counts()
            told = ", ".join(f"{verdict} {counts[verdict]}" for verdict in Verdict)
            say(f"{told.capitalize()}, not reached {len(state.pending())}.")
    fail_if_skipped(read)
