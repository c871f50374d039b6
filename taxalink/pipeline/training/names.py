"""Deciding on held-out notes which learned names are kept."""

from collections.abc import Sequence
from dataclasses import replace

from taxalink.core import BUILT_IN_LABELS, Document
from taxalink.labeling.weak import by_rules
from taxalink.models.discovery.learned import LearnedNames
from taxalink.models.discovery.learning import checked
from taxalink.pipeline.training.checks import failed_labels
from taxalink.pipeline.training.stack import Stack


def kept_names(names: LearnedNames, held_out: Sequence[Document], rules: Stack) -> LearnedNames:
    """Return the names, with those that do not help on the held-out notes made suggestions.

    The names and the glossary of a language that those notes lack cannot be scored, and stay.
    """
    languages = {None, *(note.language for note in held_out)}
    used = {each.label for each in names.accepted if each.language in languages}
    translated = [each for each in names.glossaries if each.language in languages]
    used.update(BUILT_IN_LABELS if translated else ())
    with_names = rules.adding(names=names)
    failed = failed_labels("the list of learned names", held_out, rules, with_names, used)
    dropped = [n for n in names.accepted if n.label in failed and n.language in languages]
    names = names.demoting(dropped)
    if failed.issuperset(BUILT_IN_LABELS):
        names = replace(names, glossaries=tuple(g for g in names.glossaries if g not in translated))
    # Now that they have given their verdict, these notes may correct single names as the rest did.
    found = by_rules(held_out, *names.applied(rules.kb, rules.functions), rules.pipeline.weights)
    return checked(names, held_out, found)
