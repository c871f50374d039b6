"""From labelled notes to the tagger's phases of training."""

import random
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, replace
from itertools import accumulate
from math import sqrt

import numpy as np
from numpy.typing import NDArray

from taxalink.core import Document
from taxalink.core.document import labels_of
from taxalink.core.labels import covered_labels
from taxalink.core.tokens import among
from taxalink.kb import Store
from taxalink.labeling.aggregation import Weights, in_order
from taxalink.labeling.function_set import FunctionSet
from taxalink.lexicon.note import Note
from taxalink.models.examples import Example, examples, note_counts
from taxalink.models.gate import Gate, fit_gate
from taxalink.models.network import Network
from taxalink.models.recipe import Recipe
from taxalink.models.swapping import shuffled, swapped
from taxalink.models.tags import TagSet
from taxalink.models.trainer import Phase
from taxalink.models.windows import Windows
from taxalink.support.progress import progress

_MOST_HELD_OUT = 80
_GOLD_COPIES = 3
_CHARACTERS_A_TOKEN = 25  # characters sampled per token of budget; most sentences are skipped


@dataclass(frozen=True)
class Preparation:
    kb: Store
    functions: FunctionSet
    weights: Weights
    windows: Windows
    tag_set: TagSet
    recipe: Recipe

    def phases(self, weak: Sequence[Document], gold: Sequence[Document]) -> list[Phase]:
        recipe, phases = self.recipe, []
        if weak and recipe.weak_tokens:
            rng = random.Random(recipe.seed)
            weak = _enough_for(recipe.weak_tokens, weak, rng)
            weak = list(swapped(weak, self.kb, recipe.swapped_names, rng))
            phases.append(self._phase("weak", weak, recipe.weak_tokens, recipe.unsure_weight))
        if gold and recipe.gold_tokens:
            phases.append(self._phase("gold", gold, recipe.gold_tokens, 1.0))
        return phases

    def _phase(self, name: str, documents: Sequence[Document], budget: int, unsure: float) -> Phase:
        count = min(_MOST_HELD_OUT, int(len(documents) * self.recipe.held_out))
        held = set(random.Random(self.recipe.seed).sample(range(len(documents)), count))
        counts = note_counts(documents)
        covered = covered_labels(labels_of(documents))
        data: list[Example] = []
        held_out: list[Example] = []
        for number, document in enumerate(progress(documents, f"Preparing {name} labels")):
            note, votes = self.functions.vote(document, self.kb)
            by_rules = self.weights.mentions(document.text, votes)
            # Where the annotations say nothing of a label, the rules' mentions are the targets.
            labelled = [m for m in document.mentions if document.covers(m.start, m.end)] + [
                m for m in by_rules if not (m.label in covered and document.covers(m.start, m.end))
            ]
            shown = by_rules if self.recipe.use_votes else ()
            found = examples(
                self.windows, self.tag_set, note, in_order(labelled), shown, counts, unsure
            )
            (held_out if number in held else data).extend(found)
        return Phase(name, data, held_out, budget)


def from_text_alone(
    weak: Sequence[Document],
    gold: Sequence[Document],
    suggested: Set[str],
    kb: Store,
    windows: Windows,
    tag_set: TagSet,
    recipe: Recipe,
) -> Phase:
    """Return the one phase of a tagger that sees no votes, and learns mostly from weak labels.

    A mention counts by its probability, and less the commoner its name is, so that the tagger
    learns the kind of name and not a list of the commonest. A word with no vote does not count
    if its key is `suggested` as a name, or the tagger would learn by heart that it is none.
    Any gold counts in full, and several times.
    """
    rng = random.Random(recipe.seed)
    weak = _enough_for(recipe.no_gold_tokens, weak, rng)
    weak += shuffled(weak[:], recipe.swapped_mentions, rng) if recipe.swapped_mentions else ()
    counts = Counter(mention.text.lower() for note in weak for mention in note.mentions)
    scale = counts.total() / (sum(map(sqrt, counts.values())) or 1)  # for a mean weight of 1

    def weighed(note: Note, weights: NDArray[np.float32], *, is_gold: bool) -> Iterator[Example]:
        sure = [replace(mention, probability=None) for mention in note.document.mentions]
        for example in examples(windows, tag_set, note, sure, (), Counter(), unsure=1):
            if (own := weights[example.window.tokens]).any():
                yield replace(example, weights=own, is_gold=is_gold)

    data: list[Example] = []
    for document in progress(weak, "Preparing weak labels"):
        note = Note.read(document, kb)
        weights = np.full(len(note.tokens), recipe.unvoted_weight, dtype=np.float32)
        weights[among(note.keys, suggested)] = 0
        for m in document.mentions:
            weight = (m.probability or 1) * scale / sqrt(counts[m.text.lower()])
            weights[note.span(m.start, m.end).tokens] = weight
        data += weighed(note, weights, is_gold=False)
    for document in gold:
        note = Note.read(document, kb)
        covered = list(map(document.covers, note.tokens.starts, note.tokens.ends))
        data += list(weighed(note, np.array(covered, np.float32), is_gold=True)) * _GOLD_COPIES
    return Phase("weak", data, (), recipe.no_gold_tokens, recipe.distrust)


def _enough_for(budget: int, notes: Sequence[Document], rng: random.Random) -> list[Document]:
    """Return a random sample of the notes that has enough text for a budget of tokens."""
    notes = rng.sample(notes, len(notes))
    sizes = list(accumulate(len(note.text) for note in notes))
    return notes[: 1 + bisect_left(sizes, budget * _CHARACTERS_A_TOKEN)]


def gated(network: Network, phases: list[Phase], recipe: Recipe) -> tuple[Gate | None, list[Phase]]:
    """Fit a gate, if the recipe has one, and cut the examples into the passages that it flags."""
    if not (recipe.use_votes and recipe.doubt):
        return None, phases
    gate = fit_gate(
        network.words.weight.detach(), network.tag_set, [phase.data for phase in phases], recipe
    )

    def marked(data: Sequence[Example]) -> list[Example]:
        pairs = zip(data, gate.uncertainty(data), strict=True)
        flagged = (
            replace(e, notable=e.notable | (uncertainty >= recipe.doubt))
            for e, uncertainty in pairs
        )
        return [part for e in flagged for part in e.split(recipe.passage_reach)]

    return gate, [replace(p, data=marked(p.data), held_out=marked(p.held_out)) for p in phases]
