"""Checking the weights that the label model learned for the labeling functions."""

from collections.abc import Sequence

from taxalink.core import Document
from taxalink.labeling.aggregation import REPEATS, Weights, stratum_name
from taxalink.models.discovery.learned import kb_vouches_for
from taxalink.pipeline.training.checks import failed_labels, for_labels, leave_out, scored_labels
from taxalink.pipeline.training.stack import Stack

_STAGE = "the weighing of the functions"


def kept_weights(learned: Weights, held_out: Sequence[Document], rules: Stack) -> Weights | None:
    """Return the weights, without those of a label for which they may be worse than the rules'.

    With no KB to lean on, the label model can silence a good function. So the weights of a label
    that the KB cannot vouch for are kept only if gold shows that they help. Its names are marked
    at their other uses unless gold shows that this harms.
    """
    used = {*rules.model.labels, *(each.label for each in rules.functions if each.label)}
    failed = failed_labels(_STAGE, held_out, rules, rules.adding(weights=learned), used)
    repeats = {stratum_name(label, REPEATS) for label in used - failed}
    for label in sorted(used.difference(*scored_labels(held_out))):
        if not kb_vouches_for(label) and any(f.may_vote_for([label]) for f in rules.functions):
            reason = "the KB cannot vouch for this label, and no held-out gold can score it."
            if stratum_name(label, REPEATS) in learned.by_function:
                reason += " Its votes still spread within a note."
            leave_out(for_labels(_STAGE, [label]), reason)
            failed.add(label)
    if not failed:
        return learned
    names = {function.name for function in rules.functions if not function.may_vote_for(failed)}
    kept = {
        key: weight
        for key, weight in learned.by_function.items()
        if key in names | repeats or key.rpartition(" (")[0] in names  # as `stratum_name` writes it
    }
    return Weights({**rules.pipeline.weights.by_function, **kept}) if kept else None
