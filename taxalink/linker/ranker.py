"""Choosing among candidates with a logistic model whose weights are plain data."""

import json
import tomllib
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from taxalink.core import NO_CODE, Code, Label, Mention, linear
from taxalink.labeling.votes import Vote
from taxalink.lexicon.note import Note
from taxalink.linker.annotations import Annotations, GoldLookup
from taxalink.linker.features import with_features
from taxalink.linker.generators import Evidence, candidates
from taxalink.linker.meaning import Nearest
from taxalink.linker.mention_context import MentionContext
from taxalink.linker.note_context import NoteContext
from taxalink.linker.term_ranker import TermRanker

# The weights used without a trained model, and the starting point of training.
DEFAULT_WEIGHTS: dict[str, float] = tomllib.loads(
    Path(__file__).with_name("weights.toml").read_text("utf-8")
)
# The features that stand for a generator, the most direct first.
_REASONS = (
    *("annotated", "voted", "named", "inflected", "pattern"),
    *("sounds_alike", "typed", "list", "descendant", "same_epithet", "short_for_name_in_note"),
    *("head", "narrowed_head", "similar", "like_name_in_note", "shared_ngrams", "shared_root"),
    *("meant", "word_meant", "cognate"),
)
_NO_CODE_RATE = 0.2  # how often a mention with no candidate really has no code
_LEAST_TOTAL = 0.25  # if the candidates' probabilities sum to less, the mention gets no code
_RUNNERS_UP = 3
_UNTRAINED = TermRanker()


@dataclass(frozen=True)
class Ranker:
    weights: Mapping[str, float] = field(default_factory=DEFAULT_WEIGHTS.copy)
    annotations: Annotations = field(default_factory=Annotations)
    priors: Mapping[Code, int] = field(default_factory=dict)
    """For each code, the number of weakly labelled notes that have it."""
    calibration: tuple[float, float] = (1.0, 0.0)
    """Platt scaling: the slope and intercept applied to the top candidate's log-odds."""
    by_meaning: Nearest | None = None
    """The search for names by embedding, if the model has name vectors."""
    terms: Mapping[Label, TermRanker] = field(default_factory=dict)
    """The trained rankers of the labels that have a terminology."""

    @classmethod
    def load(cls, path: Path) -> Self:
        stored = json.loads(path.read_text("utf-8"))
        counts = {key: _counter(codes) for key, codes in stored["annotations"].items()}
        weights = {name: float(weight) for name, weight in stored["weights"].items()}
        slope, intercept = map(float, stored["calibration"])
        priors = _counter(stored["priors"])
        return cls(DEFAULT_WEIGHTS | weights, Annotations(counts), priors, (slope, intercept))

    def save(self, path: Path) -> None:
        stored = {
            "weights": self.weights,
            "calibration": self.calibration,
            "annotations": {key: _plain(codes) for key, codes in self.annotations.counts.items()},
            "priors": _plain(self.priors),
        }
        path.write_text(json.dumps(stored, indent=1, sort_keys=True) + "\n", "utf-8")

    def link(self, note: Note, votes: Sequence[Vote], mentions: Iterable[Mention]) -> list[Mention]:
        """Return the mentions, in order, each with its best code."""
        in_note = NoteContext(note, votes, GoldLookup(self.annotations, note.kb))
        cached: dict[object, dict[Code, Evidence]] = {}
        linked = []
        for mention in mentions:
            if mention.label == Label.DISEASE and mention.reason is None:
                mention = _as_voted(note, votes, mention)
            if mention.label in note.kb.terminologies:
                linked.append(self.terms.get(mention.label, _UNTRAINED).link(note, mention))
                continue
            if not mention.label.is_organism:
                linked.append(by_label(mention))
                continue
            context = MentionContext(in_note, mention)
            codes = (vote.code for vote in in_note.votes_within(context.span))
            alike = mention.text, context.follows_title, *codes
            if alike not in cached:
                cached[alike] = self.candidates(context)
            linked.append(self.choose(mention, cached[alike]))
        return linked

    def candidates(
        self, context: MentionContext, without: Collection[str] = ()
    ) -> dict[Code, Evidence]:
        """Return the generators' candidates, with taxonomy, prior and context features added.

        `without` names generators to skip.
        """
        return with_features(context, candidates(context, without, self.by_meaning), self.priors)

    def probabilities(self, found: Mapping[Code, Evidence]) -> list[tuple[Code, float]]:
        """Return each candidate's probability, highest first. The rest is that of no code."""
        return linear.ranked(self.weights, found)

    def choose(self, mention: Mention, found: Mapping[Code, Evidence]) -> Mention:
        ranked = self.probabilities(found)
        # A name that the user added, or that their function coded, always ranks first.
        ranked.sort(key=lambda pair: not found[pair[0]].get("users_own"))
        if ranked and (
            sum(share for _, share in ranked) >= _LEAST_TOTAL
            or found[ranked[0][0]].get("users_own")
        ):
            (code, share), *others = ranked
            slope, intercept = self.calibration
            confidence = linear.sigmoid(slope * linear.log_odds(share) + intercept)
            reason = next(reason for reason in _REASONS if reason in found[code])
            scale = (1 - confidence) / max(1 - share, 1e-9)
        else:
            code, reason, others, scale = NO_CODE, "nothing_fits", ranked, 1.0
            confidence = _NO_CODE_RATE * (1 - sum(share for _, share in ranked))
        runners_up = tuple((other, share * scale) for other, share in others[:_RUNNERS_UP])
        return replace(
            mention, code=code, reason=reason, confidence=confidence, runners_up=runners_up
        )


def _as_voted(note: Note, votes: Sequence[Vote], diagnosis: Mention) -> Mention:
    """Give a diagnosis its voted code, if any. Similar spelling says nothing about its agent."""
    span = note.span(diagnosis.start, diagnosis.end)
    named = (v.code for v in votes if v.label == Label.DISEASE and v.span.overlaps(span))
    return replace(diagnosis, code=next(filter(None, named), NO_CODE), reason="voted")


def by_label(mention: Mention) -> Mention:
    """Return a non-organism mention with its label's fixed code, if the label has one."""
    if not (code := mention.label.code):
        return mention
    return replace(mention, code=code, reason=mention.label.lower(), confidence=1.0)


def _counter(stored: Mapping[str, int]) -> Counter[Code]:
    return Counter({Code.parse(code): int(count) for code, count in stored.items()})


def _plain(counts: Mapping[Code, int]) -> dict[str, int]:
    return {str(code): count for code, count in counts.items()}
