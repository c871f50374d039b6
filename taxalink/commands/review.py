"""`taxalink review`."""

from pathlib import Path
from typing import Annotated

import typer

from taxalink.commands.options import ModelOption, Rules, Tables, fail_if_skipped
from taxalink.commands.review_keys import Dialogue
from taxalink.commands.terminal import say
from taxalink.core.labels import chosen_labels
from taxalink.errors import TaxalinkError
from taxalink.formats.notes import STDIN
from taxalink.kb.live import LiveEditor
from taxalink.labeling import suggestions
from taxalink.labeling.concordance import Concordance
from taxalink.labeling.review import Review, Verdict, is_decided


def review(
    inputs: Annotated[
        list[Path], typer.Argument(metavar="INPUT", help="Notes, folders of them, or tables.")
    ],
    rules: Rules,
    tables: Tables,
    model: ModelOption = None,
    limit: Annotated[int, typer.Option(min=1, help="How many names.")] = 100,
) -> None:
    """Accept, correct or reject suggested names, a key each. Run it again to resume.

    Example: taxalink review notes/
    """
    if STDIN in inputs:
        raise TaxalinkError("review reads its keys from stdin. Give the notes as files.")
    with LiveEditor(rules.kb, rules.language) as live:
        kb, functions = rules.open()
        functions.check_labels(labels := chosen_labels(rules.labels))
        read = tables.notes(inputs)
        documents = read.read()
        found = suggestions.suggest(documents, kb, functions, limit + len(kb.rejections), labels)
        found = [each for each in found if not is_decided(kb, each.name)][:limit]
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
