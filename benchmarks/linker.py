"""Linking the gold SPECIES spans of valid/: the ranker beside the two published methods."""

import time
import tomllib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from benchmarks.harness import Data, print_table, read_options, taxalink
from taxalink import Document, KnowledgeBase, Label, Mention, Pipeline, load
from taxalink.core import NO_CODE
from taxalink.core.tokens import name_key
from taxalink.formats.livingner import mention_table, read_corpus
from taxalink.labeling.function_set import FunctionSet
from taxalink.linker.annotations import GoldLookup
from taxalink.linker.baselines import Baseline, Method
from taxalink.linker.generators import GENERATORS
from taxalink.linker.mention_context import MentionContext
from taxalink.linker.note_context import NoteContext
from taxalink.linker.ranker import Ranker
from taxalink.pipeline.model import load_model

_BINS = (0.0, 0.5, 0.7, 0.9, 0.99, 1.01)


@dataclass
class Case:
    mention: Mention
    context: NoteContext
    new: bool
    """No annotation of training/ has its text, whatever the case."""


def shares(cases: Sequence[Case], right: Callable[[Case], bool]) -> list[float]:
    """Of all, and of the new."""
    results = [(right(case), case.new) for case in cases]
    new = [result for result, is_new in results if is_new]
    return [sum(result for result, _ in results) / len(results), sum(new) / len(new)]


def train(data: Data) -> dict[str, Path]:
    texts, gold = ("--texts", data.corpus / "background"), ("--gold", data.corpus / "training")
    rows, folders = [], {}
    for name, labels in (("weak", texts), ("gold", (*texts, *gold))):
        folders[name] = data.work / f"linker-{name}"
        run = taxalink("train", "-o", folders[name], "--only", "linker", "--kb", data.kb, *labels)
        rows.append((name, round(run.seconds), round(run.megabytes)))
    print_table(("train --only linker", "seconds", "peak MB"), rows)
    return folders


def accuracy(data: Data, folders: dict[str, Path]) -> None:
    kb = KnowledgeBase(data.kb)
    rankers = {"default weights": Ranker()} | {n: load_model(f).ranker for n, f in folders.items()}
    seen = {m.text.lower() for note in read_corpus(data.corpus / "training") for m in note.mentions}
    notes = [
        (note, FunctionSet(kb.language).vote(note, kb))
        for note in read_corpus(data.corpus / "valid")
    ]

    def cases(ranker: Ranker) -> list[Case]:
        return [
            Case(m, context, m.text.lower() not in seen)
            for note, voted in notes
            for context in [NoteContext(*voted, GoldLookup(ranker.annotations, kb))]
            for m in note.mentions
            if m.label == Label.SPECIES
        ]

    def link(ranker: Ranker, case: Case, *without: str) -> tuple[Mention, bool]:
        """The link, and whether the right code was a candidate."""
        found = ranker.candidates(MentionContext(case.context, case.mention), without)
        return ranker.choose(case.mention, found), case.mention.code in found

    def row(ranker: Ranker, *without: str) -> list[float]:
        links = {id(case): link(ranker, case, *without) for case in own[id(ranker)]}
        right = shares(own[id(ranker)], lambda c: links[id(c)][0].code == c.mention.code)
        return right + shares(own[id(ranker)], lambda case: links[id(case)][1])

    own, gold = {id(ranker): cases(ranker) for ranker in rankers.values()}, rankers["gold"]
    everything = own[id(gold)]
    print(f"{len(everything)} mentions, {sum(case.new for case in everything)} of them new.\n")
    rows: list[tuple[object, ...]] = []
    for method in (Method.LEVENSHTEIN, Method.CASCADE):
        linked = Baseline(method, kb, gold.annotations).link(case.mention for case in everything)
        codes = {id(case): m.code for case, m in zip(everything, linked, strict=True)}
        rows.append((method, *shares(everything, lambda c: codes[id(c)] == c.mention.code), "", ""))  # noqa: B023
    rows += [(f"ranker, {name}", *row(ranker)) for name, ranker in rankers.items()]
    headings = ("all", "new", "candidate recall", "candidate recall, new")
    print_table(("method", *headings), rows)
    print_table(("gold ranker without", *headings), [(g, *row(gold, g)) for g in GENERATORS])
    rows = []
    for name, ranker in rankers.items():
        links = [(link(ranker, case)[0], case.mention.code) for case in own[id(ranker)]]
        cells = []
        for low, high in (*pairwise(_BINS), (0.9, 1.01)):
            right = [m.code == code for m, code in links if low <= (m.confidence or 0) < high]
            cells.append(f"{sum(right) / len(right):.3f} of {len(right)}" if right else "")
        rows.append((name, *cells))
    print_table(
        ("right, by confidence", *(f"from {low}" for low in _BINS[:-1]), "0.9 or more"), rows
    )


def speed(data: Data, folder: Path) -> None:
    """Each new name once, with each method loaded and warmed on training/."""
    kb, model = KnowledgeBase(data.kb), load_model(folder)
    pipeline, peer = Pipeline(kb, model), Baseline(Method.LEVENSHTEIN, kb, model.ranker.annotations)
    for note in read_corpus(data.corpus / "training")[:100]:
        pipeline.link(note.text, note.mentions)
    warm_up = [Mention(0, 9, Label.SPECIES, "zorbatrón")]
    pipeline.link("zorbatrón", warm_up), peer.link(warm_up)
    keys, seconds, count = set(model.ranker.annotations.counts), [0.0, 0.0, 0.0], 0
    for note in read_corpus(data.corpus / "valid"):
        new = _first_of_each(note, keys)
        if new:
            marks = [time.perf_counter()]
            voted = pipeline.functions.vote(note, kb)
            marks.append(time.perf_counter())
            model.ranker.link(*voted, new)
            marks.append(time.perf_counter())
            peer.link(new)
            marks.append(time.perf_counter())
            seconds = [total + marks[i + 1] - marks[i] for i, total in enumerate(seconds)]
            count += len(new)
    voting, ranking, theirs = seconds
    valid = data.corpus / "valid"
    options = ("--texts", valid, "--kb", data.kb, "--model", folder)
    whole = taxalink("link", mention_table(valid).path, *options)
    print_table(
        (f"{count} new names", "ms each", "times as fast"),
        [
            (name, f"{1000 * spent / count:.1f}", f"{theirs / spent:.0f}")
            for name, spent in (
                ("levenshtein", theirs),
                ("ranker", ranking),
                ("ranker, with the functions run on each whole note", voting + ranking),
            )
        ],
    )
    print(f"link on all of valid/: {whole.seconds:.1f} s, {whole.megabytes:.0f} MB\n")


def other_languages(data: Data, folder: Path) -> None:
    """The gold SPECIES spans of valid/ in languages with no pack, with no gold to learn from."""
    pipelines, rows = (load(None, data.kb), load(folder, data.kb)), []
    for code in ("pt", "gl") if data.other_corpora else ():
        valid = Path(data.other_corpora or "", "translations", code, "valid")
        notes, cells = read_corpus(valid), []
        gold = [(n.text, [m for m in n.mentions if m.label == Label.SPECIES]) for n in notes]
        for pipeline in pipelines:
            pairs = (zip(pipeline.link(text, spans), spans, strict=True) for text, spans in gold)
            right = [ours.code == theirs.code for note in pairs for ours, theirs in note]
            cells.append(sum(right) / len(right))
        rows.append((code, len(right), *cells))
    print_table(("language", "mentions", "no model", "weak labels"), rows)


def non_names(data: Data, folders: dict[str, Path]) -> None:
    """Words that name no organism, each linked by itself."""
    lists = tomllib.loads(Path(__file__).with_name("non_names.toml").read_text("utf-8"))
    rows = []
    for name, folder in {"default weights": None, **folders}.items():
        pipeline, cells = load(folder, data.kb), []
        for words in map(str.split, lists.values()):
            links = (pipeline.link(w, [Mention(0, len(w), Label.SPECIES, w)])[0] for w in words)
            coded = [link.text for link in links if link.code != NO_CODE]
            cells.append(f"{len(words) - len(coded)} of {len(words)} {' '.join(coded)}".strip())
        rows.append((name, *cells))
    print_table(("get no code", *lists), rows)


def _first_of_each(note: Document, keys: set[str]) -> list[Mention]:
    species = {name_key(m.text): m for m in note.mentions if m.label == Label.SPECIES}
    new = [mention for key, mention in species.items() if key not in keys]
    keys.update(species)
    return new


if __name__ == "__main__":
    options = read_options(__doc__)
    models = train(options)
    speed(options, models["gold"])
    accuracy(options, models)
    other_languages(options, models["weak"])
    non_names(options, models)
