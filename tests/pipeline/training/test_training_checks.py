"""`train` keeps a stage only where held-out notes show that it helps."""

import json
import logging
from dataclasses import replace
from pathlib import Path

import pytest

import taxalink
from taxalink import Code, Document, Label, Mention, Pipeline, pattern, veto, word_list
from taxalink.core.scores import Score
from taxalink.formats.impact import Finding
from taxalink.labeling.aggregation import Weights
from taxalink.labeling.function_set import FunctionSet, load_functions
from taxalink.linker import training as ranker_training
from taxalink.linker.ranker import DEFAULT_WEIGHTS, Ranker
from taxalink.models.discovery import learning
from taxalink.models.discovery.learned import Candidate, LearnedNames
from taxalink.models.recipe import load_recipe
from taxalink.models.tags import TagSet
from taxalink.pipeline.model import Model
from taxalink.pipeline.training import Stage, checks, names, tagger, train
from taxalink.pipeline.training.checks import Check
from taxalink.pipeline.training.held_out import Split
from taxalink.pipeline.training.ranker import fit_ranker
from taxalink.pipeline.training.stack import Stack
from taxalink.pipeline.training.weights import kept_weights

DRUG = Label("DRUG")
PETS = "Vive con un gato y un perro y un loro ."
RIGHT = {"gato": Label.SPECIES, "perro": Label.SPECIES, "loro": Label.SPECIES}


def notes(text, spans, count=50, codes=None):
    mentions = tuple(
        Mention(text.index(s), text.index(s) + len(s), label, s, (codes or {}).get(s))
        for s, label in spans.items()
    )
    return [Document(str(n), f"{text}\n{n}", mentions, language="es") for n in range(count)]


def stages(folder):
    return set(json.loads(Path(folder, "taxalink.json").read_text())["stages"])


def found(pipeline, text):
    return [mention.text for mention in pipeline.annotate(text)]


class FakeTagger:
    """It keeps the mentions that are not `dropped`, and marks the `added` words."""

    uses_votes, amends, tag_set = True, None, TagSet([Label.SPECIES, Label.HUMAN, DRUG])

    def __init__(self, dropped=(), **added):
        self.dropped, self.added = dropped, added

    def tag(self, note, by_rules):
        text = note.document.text
        new = [
            Mention(text.index(s), text.index(s) + len(s), label, s)
            for s, label in self.added.items()
            if s in text
        ]
        return [m for m in by_rules if m.text not in self.dropped] + new


@pytest.fixture(autouse=True)
def _told(caplog):
    caplog.set_level(logging.INFO, "taxalink")


@pytest.fixture(scope="module")
def recipe(tmp_path_factory, write_encoder):
    encoder = write_encoder(tmp_path_factory.mktemp("encoder"), [PETS])
    return replace(load_recipe("default", encoder), learning_rate=0.003, batch_tokens=60)


@pytest.fixture
def stack(core):
    return lambda *lfs: Stack(
        core, load_functions(core.language, lfs), Model(labels=(Label.SPECIES, DRUG))
    )


@pytest.mark.parametrize("use_votes", ["true", "false"])
def test_too_little_gold_trains_no_tagger_and_the_model_runs_the_rules(
    cli, root, write_corpus, use_votes
):
    Path("recipe.toml").write_text(f'use_votes = {use_votes}\nencoder = "never loaded"')
    gold = {str(n): (f"Un gato, día {n}.", [("gato", "SPECIES", 9685)]) for n in range(30)}
    options = ("--recipe", "recipe.toml", "--only", "ner", "-o", "model")
    result = cli("train", "--gold", write_corpus("gold", gold), *options)
    assert result.status == 0
    assert "too little gold to tell" in result.err
    assert "No stage was kept, so this model runs the rules." in result.err
    assert [path.name for path in Path("model").iterdir()] == ["taxalink.json"]
    texts = root / "examples" / "notes"
    assert cli("annotate", texts, "--model", "model").out == cli("annotate", texts).out


def test_a_model_with_no_stage_remembers_its_functions_until_it_is_trained_again():
    given = {"gold": notes(PETS, RIGHT, 3), "only": "ner", "output": "model"}
    taxalink.train(lfs=[word_list("DRUG", ["zorbina"], name="drugs")], **given)
    with pytest.raises(taxalink.TaxalinkError, match=r"trained with --lfs \(drugs\)"):
        taxalink.load("model")
    assert found(taxalink.load(taxalink.train(**given)), PETS) == list(RIGHT)


def test_a_tagger_that_finds_nothing_is_neither_run_nor_exported(recipe, core, caplog, monkeypatch):
    monkeypatch.setattr(tagger, "Tagger", lambda folder: FakeTagger(RIGHT))
    Path("model/tagger").mkdir(parents=True)  # an earlier run's
    Path("model/taxalink.json").write_text('{"format": 2, "stages": {}}')
    idle = replace(recipe, use_votes=False, gold_tokens=1)
    train(Path("model"), [], notes(PETS, RIGHT), core, idle, [Stage.NER])
    assert "it finds nothing right in 10 held-out notes" in caplog.text
    assert [path.name for path in Path().rglob("*")] == ["model", "taxalink.json"]
    assert found(taxalink.load("model"), PETS) == list(RIGHT)


def test_a_portable_tagger_that_does_not_beat_the_rules_is_kept_only_for_export(recipe, core):
    texts = [note.with_mentions([]) for note in notes(PETS, RIGHT)]
    blind = replace(recipe, use_votes=False, learn_names=False)
    train(Path("model"), texts, [], core, blind, [Stage.NER])
    assert taxalink.load("model").model.tagger is None
    assert (taxalink.export("model", "out") / "model.safetensors").exists()
    train(Path("model"), [], notes(PETS, RIGHT, 3), core, recipe, [Stage.NER])
    assert "export" not in stages("model")
    assert not Path("model/tagger").exists()


@pytest.mark.parametrize(
    ("fake", "kept", "told"),
    [
        (FakeTagger(), [], "SPECIES and HUMAN: it gains nothing"),
        (FakeTagger(["gato"]), [], "SPECIES and HUMAN: the model is worse with it"),
        (FakeTagger(["gato"], zorbina=DRUG), [DRUG], "Kept the tagger for DRUG"),
    ],
)
def test_a_tagger_is_kept_for_each_label_apart(stack, monkeypatch, caplog, fake, kept, told):
    monkeypatch.setattr(tagger, "Tagger", lambda folder: fake)
    gold = notes(f"{PETS} Toma zorbina.", RIGHT | {"zorbina": DRUG}, 20)
    assert tagger.kept_labels(Path(), gold, stack()) == kept
    assert told in caplog.text


def test_a_tagger_that_gains_only_by_finding_nothing_is_left_out(stack, monkeypatch):
    monkeypatch.setattr(tagger, "Tagger", lambda folder: FakeTagger(["Toma", "zorbina"]))
    noisy = stack(word_list("DRUG", ["zorbina"], name="a"), pattern("DRUG", "Toma", name="b"))
    assert tagger.kept_labels(Path(), notes("Toma zorbina.", {"zorbina": DRUG}), noisy) == []


@pytest.mark.parametrize(("added", "kept"), [({}, []), ({"zarbuno": DRUG}, [DRUG])])
def test_a_tie_on_much_gold_goes_to_a_tagger_that_finds_unknown_names(
    stack, monkeypatch, added, kept
):
    monkeypatch.setattr(tagger, "Tagger", lambda folder: FakeTagger(**added))
    monkeypatch.setattr(checks, "_MANY_MENTIONS", 20)
    gold = notes("Toma velol.", {"velol": DRUG}, 20) + notes("Toma zorbina.", {"zorbina": DRUG}, 1)
    fitted = stack(word_list("DRUG", ["velol", "zorbina"], name="drugs"))
    assert tagger.kept_labels(Path(), gold, fitted) == kept


@pytest.mark.parametrize(("dropped", "kept"), [([], "second"), (["gato"], "first")])
def test_the_tagger_trained_on_all_the_gold_is_used_unless_it_went_wrong(
    stack, monkeypatch, dropped, kept
):
    fakes = {"first": FakeTagger(), "second": FakeTagger(dropped)}
    monkeypatch.setattr(tagger, "Tagger", lambda folder: fakes[folder.name])
    for name in fakes:
        Path(name, name).mkdir(parents=True)
    tagger.replace_if_sound(
        Path("first"), Path("second"), notes(PETS, RIGHT, 3), stack(), [Label.SPECIES]
    )
    assert [path.name for path in Path("first").iterdir()] == [kept]


def test_the_rules_find_the_labels_for_which_the_tagger_was_left_out(stack):
    fake = FakeTagger(["gato"], zorbina=DRUG, Vive=Label.HUMAN)
    model = stack().adding(tagger=fake, tagged={"es"}, tagged_labels={"DRUG"})
    assert found(model.pipeline, f"{PETS} Toma zorbina.") == [*RIGHT, "zorbina"]


@pytest.mark.parametrize(
    ("better", "worse", "count", "kept"),
    [
        (2, 0, 10, False),
        (8, 0, 10, True),
        (6, 4, 40, False),
        (30, 25, 200, True),
        (5, 6, 200, False),
    ],
)
def test_a_gain_on_few_notes_must_be_more_than_chance(better, worse, count, kept):
    after = [Score(15, 16, 16)] * better + [Score(13, 16, 16)] * worse
    before = [Score(14, 16, 16)] * count
    assert Check(before, after + before[len(after) :]).keeps("it", from_gold=True) == kept


@pytest.mark.parametrize(("better", "kept"), [(1, False), (3, True)])
def test_a_large_gain_needs_fewer_notes_but_more_than_one(better, kept):
    before = [Score(4, 10, 10)] * 10
    check = Check(before, [Score(10, 10, 10)] * better + before[better:])
    assert check.keeps("it", from_gold=True) == kept


def test_copies_of_a_note_count_once_and_fall_on_one_side():
    assert Split.of(notes(PETS, RIGHT, 5) * 20, 0).held_out == []
    gold = notes(PETS, RIGHT)
    split = Split.of(gold + [replace(note, text=note.text.upper() + "\n") for note in gold], 0)
    assert (len(split.training), len(split.held_out)) == (80, 10)
    assert {n.name for n in split.training}.isdisjoint(n.name for n in split.held_out)


def test_no_name_is_learned_from_the_text_of_a_held_out_note(core, monkeypatch):
    read, gold = [], notes(PETS, RIGHT)
    monkeypatch.setattr(
        learning, "learn_names", lambda weak, *_: read.extend(weak) or LearnedNames()
    )
    texts = [Document(f"other{note.name}", note.text) for note in gold]
    recipe = load_recipe({"embedder": "", "gold_tokens": 0})
    train(Path("model"), texts, gold, core, recipe, [Stage.NER])
    assert [n.text for n in read] == [n.text for n in Split.of(gold, recipe.seed).training]


@pytest.mark.parametrize("right", [True, False])
def test_learned_names_that_do_not_help_become_suggestions(stack, right):
    ours, other = (
        Candidate(word, Label.SPECIES, 0.9, 3, Code.of(562), 0.9, language=language)
        for word, language in (("zorbo", "es"), ("zorb", "en"))
    )
    gold = notes(f"{PETS} Y un zorbo.", RIGHT | ({"zorbo": Label.SPECIES} if right else {}), 10)
    kept = names.kept_names(LearnedNames((ours, other)), gold, stack())
    assert (kept.accepted, kept.uncertain) == (
        ((ours, other), ()) if right else ((other,), (ours,))
    )


def test_weights_are_kept_or_left_out_for_each_label_apart(stack):
    germs, drugs = {"germs": 0.1, "germs (unusual)": 0.1}, {"drugs (malformed)": 0.2}
    text, learned = f"{PETS} Y un zorbo de la zorbina.", Weights(germs | drugs)
    rules = stack(
        pattern("SPECIES", "zorbo", name="germs"),
        pattern("DRUG", r"\bla\b", name="drugs"),
        word_list("DRUG", ["zorbina"], name="listed"),
    )
    for more, kept in ({"zorbo": Label.SPECIES}, drugs), ({}, germs | drugs):
        gold = notes(text, RIGHT | more | {"zorbina": DRUG}, 20)
        assert kept_weights(learned, gold, rules).by_function == kept


def test_with_no_gold_only_labels_that_the_kb_vouches_for_keep_their_weights(stack, caplog):
    rules = stack(pattern("SPECIES", "zorbo", name="germs"), pattern("DRUG", "ina", name="drugs"))
    assert kept_weights(Weights({"germs": 0.1, "drugs": 0.1}), [], rules) == Weights({"germs": 0.1})
    assert "for DRUG: the KB cannot vouch for this label" in caplog.text


def test_with_no_gold_and_few_notes_a_label_of_the_users_own_gets_no_tagger(caplog):
    given = {"lfs": [pattern("DRUG", r"\w+ina", name="endings")], "disable": "all"}
    texts = [f"Toma {stem}ina." for stem in ("zorb", "quil", "bram")]
    taxalink.train(texts, output="model", recipe={"embedder": ""}, **given)
    assert "Left out the tagger that learns from weak labels for DRUG" in caplog.text
    assert "Its votes still spread within a note." in caplog.text
    assert found(taxalink.load("model", **given), "Toma velina.") == ["velina"]


def test_little_gold_sets_its_own_codes_and_moves_no_weight(core, caplog):
    gold = notes("Un zorbo.", {"zorbo": Label.SPECIES}, 5, {"zorbo": Code.of(562)})
    ranker = fit_ranker([], gold, core, FunctionSet(core.language), seed=0)
    assert (ranker.weights, list(ranker.annotations.counts)) == (DEFAULT_WEIGHTS, ["zorbo"])
    assert "Left out the ranker's fit to the gold: there is too little gold" in caplog.text


def test_gold_whose_codes_mislead_the_ranker_is_left_out(core, caplog, monkeypatch):
    monkeypatch.setattr(ranker_training, "_refit", lambda prior, *_: prior)
    # Each name has its right code in one note, and a wrong one in another.
    pets = "gato perro loro caballo vaca cerdo oveja cabra conejo gallina pato rata burro león lobo"
    gold = [
        replace(note, text=note.text + str(code))
        for pet in pets.split()
        for code in (core[pet], core["ratón"])
        for note in notes(f"Un {pet}.", {pet: Label.SPECIES}, 1, {pet: code})
    ]
    assert fit_ranker([], gold, core, FunctionSet(core.language), seed=0) == Ranker()
    assert "Left out the whole ranker: the model is worse with it" in caplog.text


def test_impact_that_is_no_better_than_the_rules_is_left_out(core, caplog):
    gold = notes("Convive con un perro.", {"perro": Label.SPECIES})
    findings = {note.name: [Finding("Pet", frozenset([Code.of(9615)]))] for note in gold}
    for count, told in (50, "Pet: kept the rules"), (5, "it takes 30 different notes"):
        train(Path("model"), [], gold[:count], core, load_recipe(), [Stage.IMPACT], None, findings)
        assert told in caplog.text
        assert [path.name for path in Path("model").iterdir()] == ["taxalink.json"]


@pytest.mark.parametrize("label", ["DRUG", "SPECIES"])
@pytest.mark.parametrize(
    "stage",
    [
        {"weights": Weights({"mine": 0.1})},
        {"tagger": FakeTagger(["Zorbipenem", "ácido zorbánico"], ácido=DRUG), "tagged": {"es"}},
    ],
)
def test_the_names_on_a_word_list_survive_a_model(core, label, stage):
    mine = word_list(label, ["zorbipenem", "ácido zorbánico"], name="mine")
    text = "Inicia Zorbipenem. Toma ácido zorbánico."
    pipeline = Pipeline(core, Model(**stage), load_functions(core.language, [mine]))
    assert found(pipeline, text) == ["Zorbipenem", "ácido zorbánico"]
    lfs = [mine, veto(word_list(label, ["zorbipenem"]), name="no")]
    pipeline = Pipeline(core, Model(**stage), load_functions(core.language, lfs))
    assert found(pipeline, text) == ["ácido zorbánico"]
