"""From labelled notes to the tagger's phases of training."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

from taxalink.corpus import Document
from taxalink.kb import KnowledgeBase
from taxalink.labeling.aggregation import Weights
from taxalink.labeling.function_set import FunctionSet
from taxalink.models.examples import Example, examples, wordings
from taxalink.models.recipe import Recipe
from taxalink.models.swapping import swapped
from taxalink.models.training import Phase
from taxalink.models.windows import Windows
from taxalink.terminal import progress

_MOST_HELD_OUT = 40


@dataclass(frozen=True)
class Preparation:
    kb: KnowledgeBase
    functions: FunctionSet
    weights: Weights
    windows: Windows
    recipe: Recipe

    def phases(self, weak: Sequence[Document], gold: Sequence[Document]) -> list[Phase]:
        recipe, phases = self.recipe, []
        if weak and recipe.weak_tokens:
            weak = list(swapped(weak, self.kb, recipe.swapped_names, random.Random(recipe.seed)))
            phases.append(self._phase("weak", weak, recipe.weak_tokens, recipe.unsure_weight))
        if gold and recipe.gold_tokens:
            phases.append(self._phase("gold", gold, recipe.gold_tokens, 1.0))
        return phases

    def _phase(self, name: str, documents: Sequence[Document], budget: int, unsure: float) -> Phase:
        count = min(_MOST_HELD_OUT, int(len(documents) * self.recipe.held_out))
        held = set(random.Random(self.recipe.seed).sample(range(len(documents)), count))
        counts = wordings(documents)
        data: list[Example] = []
        held_out: list[Example] = []
        for number, document in enumerate(progress(documents, f"Preparing {name} labels")):
            note, votes = self.functions.vote(document, self.kb)
            by_rules = self.weights.mentions(document.text, votes) if self.recipe.use_votes else ()
            found = examples(self.windows, note, by_rules, counts, unsure)
            (held_out if number in held else data).extend(found)
        return Phase(name, data, held_out, budget)
