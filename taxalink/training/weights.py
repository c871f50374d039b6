"""Checking the weights that the label model learned for the labeling functions."""

from collections.abc import Sequence

from taxalink.core import Document
from taxalink.labeling.aggregation import Weights
from taxalink.training.checks import failed_labels
from taxalink.training.stack import Stack


def kept_weights(learned: Weights, held_out: Sequence[Document], rules: Stack) -> Weights | None:
    """Return the weights, without those of a label for which they are no better than the rules'."""
    weighed = rules.adding(weights=learned)
    stage, used = "the weighing of the functions", set(rules.model.labels)
    if not (failed := failed_labels(stage, held_out, rules, weighed, used)):
        return learned
    names = {function.name for function in rules.functions if not function.may_vote_for(failed)}
    kept = {
        key: weight
        for key, weight in learned.by_function.items()
        if key in names or key.rpartition(" (")[0] in names  # as `stratum_name` writes it
    }
    return Weights({**rules.pipeline.weights.by_function, **kept}) if kept else None
