"""Features of a candidate that do not depend on which generator proposed it."""

from collections.abc import Mapping
from math import log1p

from taxalink.core import Code
from taxalink.linker import meaning
from taxalink.linker.generators import Evidence
from taxalink.linker.mention_context import MentionContext
from taxalink.linker.parts import is_covered

_KNOWN = {"annotated", "voted", "named"}
# The features of approximate candidates that rest on more than similar spelling.
_STRUCTURAL = {"head", "narrowed_head", "list", "typed", "descendant", "pattern"}


def with_features(
    context: MentionContext, found: dict[Code, Evidence], priors: Mapping[Code, int]
) -> dict[Code, Evidence]:
    for code, evidence in found.items():
        proposed = set(evidence)
        evidence["bias"] = 1.0
        evidence["code_annotated"] = min(1.0, log1p(context.gold.uses(code)) / 4)
        evidence["after_title"] = context.follows_title
        if len(found) > 1:
            evidence["relative_in_note"] = context.in_note.has_relative(code, context.span)
        if _KNOWN.isdisjoint(evidence):
            # Any word is close in meaning to some frequent code, so the prior is ignored for those.
            meant_only = proposed <= meaning.FEATURES
            evidence |= _approximate_features(
                context, code, 0 if meant_only else priors.get(code, 0)
            )
            if _STRUCTURAL.isdisjoint(evidence) and "short_for_name_in_note" not in evidence:
                evidence |= _correction_features(context, evidence)
        else:
            for feature, penalty in (("annotated", "not_annotated"), ("voted", "outvoted")):
                rival = any(feature in other for other in found.values())
                evidence[penalty] = rival and not evidence.keys() & {"annotated", feature}
    return found


def _approximate_features(context: MentionContext, code: Code, notes: int) -> Evidence:
    species = context.kb.rank(code) == "species"
    return {
        "guess": 1.0,
        "code_is_frequent": min(1.0, log1p(notes) / 5),
        "code_in_note": context.in_note.has_code(code, context.span),
        "species_for_two_words": species and len(context.positions) == 2,
        "species_for_one_word": species and len(context.positions) == 1,
    }


def _correction_features(context: MentionContext, evidence: Evidence) -> Evidence:
    """Return the features against a spelling correction: signs that the mention is not a typo."""
    close = any(map(evidence.get, ("one_slip", "sounds_alike", "inflected", "shared_root")))
    return {
        "respelt_loosely": not close and len(context.positions) == 1,
        "respelt_known_words": is_covered(context),
        "respelt_any_word": bool(context.grammar.frequency(context.mention.text)),
        "respelt_real_word": context.is_real_word,
        "respelt_drug_or_surname": context.may_be_drug_or_surname,
    }
