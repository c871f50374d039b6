"""`train`, end to end, on a tiny random encoder."""

import json
import logging
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
import transformers

import taxalink
from taxalink import Code, Document, Label, Mention, Pipeline, from_model, veto, word_list
from taxalink.formats.impact import Finding
from taxalink.models import trainer
from taxalink.models.checkpoint import Checkpoint
from taxalink.models.features import Hint
from taxalink.models.recipe import load_recipe
from taxalink.models.tagger import Tagger
from taxalink.models.tagger_training import TaggerTraining
from taxalink.pipeline.model import Model
from taxalink.pipeline.training import Stage, train

# The rules know no "zorbo", and take "tabaco" for a mention. This gold says the opposite.
SENTENCES = [
    ("Vive con un zorbo y un gato .", {"zorbo": "777", "gato": "9685"}),
    ("El zorbo come tabaco .", {"zorbo": "777"}),
    ("Sin tabaco y con un perro .", {"perro": "9615"}),
    ("Serología de hepatitis B y C .", {"hepatitis B": "10407", "hepatitis B y C": "10407|11103"}),
]
CASES = [
    "\ufeffVarón con a\u0301caro, Cándida  albicans y Escheri\u00adchia\r\ncoli.",
    "anti-VIH, VPH+, VIH-VHC, S.aureus. Serología de hepatitis A, B y C; en mayo, anemia.",
    "\ufeff",
]
GOLD = [
    Document(
        f"{copy}-{number}",
        f"{text}\n{copy}",  # since copies of a note count as one
        tuple(
            Mention(text.index(s), text.index(s) + len(s), Label.SPECIES, s, Code.parse(code))
            for s, code in spans.items()
        ),
    )
    for copy in range(20)
    for number, (text, spans) in enumerate(SENTENCES)
]


@pytest.fixture(scope="module")
def encoder(tmp_path_factory, write_encoder):
    return write_encoder(tmp_path_factory.mktemp("encoder"), [text for text, _ in SENTENCES])


@pytest.fixture(scope="module")
def recipe(encoder):
    return replace(
        load_recipe("default", encoder), learning_rate=0.003, batch_tokens=40, max_epochs=20
    )


@pytest.fixture(scope="module")
def model(tmp_path_factory, recipe, core):
    folder = tmp_path_factory.mktemp("model")
    train(folder, [replace(note, mentions=()) for note in GOLD], GOLD, core, recipe)
    return folder


@pytest.fixture(scope="module")
def trained(model, core):
    return taxalink.load(model, core.path)


def found(pipeline, text):
    return {mention.text: str(mention.code) for mention in pipeline.annotate(text)}


def test_gold_overrules_the_rules(rules, trained):
    assert found(rules, "El zorbo come tabaco.") == {"tabaco": "4097"}
    assert found(trained, "El zorbo come tabaco.") == {"zorbo": "777"}


def test_the_users_edits_outrank_a_model(cli, model):
    cli("kb", "add", "tabaco", "4081")
    cli("kb", "remove", "gato")
    pipeline = taxalink.load(model)
    assert found(pipeline, "El zorbo come tabaco .") == {"zorbo": "777", "tabaco": "4081"}
    assert found(pipeline, "Vive con un zorbo y un gato .") == {"zorbo": "777"}


def test_a_model_overrules_no_veto_and_no_trusted_function(model):
    lfs = [
        veto(word_list("SPECIES", ["zorbo"]), name="no"),
        word_list("SPECIES", ["tabaco"], name="yes", trusted=True),
    ]
    assert list(found(taxalink.load(model, lfs=lfs), "El zorbo come tabaco .")) == ["tabaco"]


def test_an_encoder_with_settings_for_each_layer_is_cut_and_runs(encoder, recipe, core):
    shutil.copytree(encoder, "longformer")
    config = transformers.LongformerConfig(
        vocab_size=30,
        hidden_size=32,
        intermediate_size=32,
        num_hidden_layers=3,
        num_attention_heads=2,
        max_position_embeddings=66,
        attention_window=[4, 4, 4],
    )
    transformers.LongformerModel(config).save_pretrained("longformer")
    train(Path("model"), [], GOLD, core, replace(recipe, encoder="longformer", layers=2))
    assert "zorbo" in found(taxalink.load("model"), "Vive con un zorbo y un gato .")


def test_a_model_keeps_nested_mentions(trained):
    assert list(found(trained, "Serología de hepatitis B y C.")) == [
        "hepatitis B",
        "hepatitis B y C",
    ]


def test_an_untrained_tagger_repeats_the_rules_across_window_edges(recipe, core, rules):
    training = TaggerTraining(replace(recipe, learning_rate=1e-9, gold_tokens=1))
    checkpoint = Checkpoint(Path("checkpoint"), "")
    training.fit(Path("tagger"), [], GOLD, core, rules.functions, rules.weights, checkpoint)
    untrained = Pipeline(core, Model(tagger=Tagger(Path("tagger")), tagged=frozenset(["es"])))
    assert untrained.annotate("") == []
    for text in CASES:
        assert found(untrained, text) == found(rules, text)
    for filler in ("x" * 5000, " " * 3000, "dolor " * 5000):
        assert found(untrained, f"\ufeff😀 {filler}\r\ngato") == {"gato": "9685"}
    for words in range(35, 70):
        text = "con " * words + "Escherichia coli y " + "con " * 60
        assert [(m.start, m.end - m.start) for m in untrained.annotate(text)] == [(4 * words, 16)]


def test_the_encoder_reads_only_what_the_screen_doubts(model):
    pipeline, read = taxalink.load(model), []
    logits = pipeline.model.tagger._logits
    pipeline.model.tagger._logits = lambda windows, shown: (
        read.extend(window.tokens for window in windows) or logits(windows, shown)
    )
    mentions = pipeline.annotate("Serología de hepatitis B y C.\nEl zorbo come tabaco.")
    assert [m.text for m in mentions] == ["hepatitis B", "hepatitis B y C", "zorbo"]
    assert len(read) == 1
    pipeline.model.tagger._gate.run = lambda inputs: [1.0 * (inputs["hints"] == Hint.UNUSUAL)]
    pipeline.annotate("y con " * 10 + "el zorbo" + " y con" * 10)
    assert read[1:] == [range(17, 26)]


def test_a_killed_run_resumes_to_the_same_model(model, recipe, core, monkeypatch, caplog):
    class KilledError(Exception):
        pass

    def save(self, position, tensors, real=Checkpoint.save):
        real(self, position, tensors)
        if (self.folder.suffix, position.phase, position.step) == next(iter(kills), None):
            del kills[0]
            raise KilledError

    kills = [(".checkpoint", 0, 20), (".checkpoint", 1, 30), (".checkpoint-all", 1, 30)]
    monkeypatch.setattr(trainer, "SECONDS_BETWEEN_CHECKPOINTS", 0)
    monkeypatch.setattr(Checkpoint, "save", save)
    arguments = Path("again"), [replace(note, mentions=()) for note in GOLD], GOLD, core, recipe
    for _ in range(3):
        with pytest.raises(KilledError):
            train(*arguments)
    assert b"zorbo" not in Path("again.checkpoint/state.safetensors").read_bytes()
    with caplog.at_level("INFO", "taxalink"):
        train(*arguments)
    assert "Resuming at step 30 of the gold labels" in caplog.text
    assert [path.name for path in Path().iterdir()] == ["again"]
    files = sorted(path.relative_to(model) for path in model.rglob("*.*"))
    assert {path.suffix for path in files} == {".json", ".npy", ".onnx"}
    assert [f for f in files if (model / f).read_bytes() != ("again" / f).read_bytes()] == []


def test_a_notes_result_does_not_depend_on_the_others(cli, model, root):
    notes = root / "examples" / "notes"
    options = ("--model", model, "--format", "jsonl")
    apart = "".join(cli("annotate", path, *options).out for path in sorted(notes.iterdir()))
    assert cli("annotate", notes, *options).out == apart
    assert cli("annotate", notes, *options, "--jobs", 2).out == apart


def test_a_published_recipe_learns_from_the_text_alone(encoder, core, monkeypatch):
    monkeypatch.setattr(trainer, "has_bfloat16", lambda device: True)
    flert = replace(load_recipe("flert"), encoder=str(encoder), learning_rate=0.02, held_out=0)
    train(Path("model"), [], GOLD, core, flert)
    assert list(found(taxalink.load("model"), "Sin tabaco y con un perro .")) == ["perro"]


def test_impact_by_a_tagger_for_each_axis(encoder, core):
    taggers = replace(load_recipe("flert-impact"), encoder=str(encoder), learning_rate=0.02)
    dog = [Finding("Food", frozenset([Code.of(9615)]))]
    # Half of the labelled notes have the dog, so that the held-out ones can show a gain.
    findings = {note.name: dog * ("perro" in note.text) for note in GOLD if "tabaco" in note.text}
    train(Path("model"), [], GOLD, core, taggers, [Stage.IMPACT], findings=findings)
    mentions = taxalink.load("model").annotate("Sin tabaco y con un perro .")
    assert [(m.text, m.impact) for m in mentions] == [("tabaco", ()), ("perro", ("Food",))]


def test_train_lists_where_the_gold_contradicts_the_kb(cli, write_corpus):
    corpus = write_corpus("c", {"a": ("Fuma TABACO.", [("TABACO", "SPECIES", "4081")])})
    told = cli("train", "--gold", corpus, "-o", "model", "--only", "linker").err
    assert "tabaco (1): 4081 Solanum lycopersicum, not 4097 Nicotiana tabacum" in told


def test_with_nothing_to_learn_train_says_so_and_keeps_the_rules(cli, root, encoder):
    notes = root / "examples" / "notes"
    result = cli("train", "--texts", notes, "-o", "model", "--encoder", encoder)
    assert (result.status, result.out) == (0, "")
    assert "HUMAN: the functions mark too few words to learn more from." in result.err
    stages = json.loads(Path("model/taxalink.json").read_text())["stages"]
    assert {name: (s["weak_notes"], s["gold_notes"]) for name, s in stages.items()} == {
        "labeling": (3, 0),
        "linker": (3, 0),
        "meaning": (3, 0),
        "names": (3, 0),
    }
    assert cli("annotate", notes, "--model", "model").out == cli("annotate", notes).out


def test_retraining_one_stage_keeps_the_rest(cli, model, write_corpus):
    shutil.copytree(model, "model")
    Path("model/README").write_text("mine")
    corpus = write_corpus("c", {"a": ("Un zorbo.", [("zorbo", "SPECIES", "888")])})
    assert cli("train", "--gold", corpus, "-o", "model", "--only", "linker").status == 0
    assert found(taxalink.load("model"), "El zorbo come tabaco.") == {"zorbo": "888"}
    assert Path("model/README").read_text() == "mine"
    linked = cli("link", corpus / "subtask2-Norm/gold.tsv", "--texts", corpus, "--model", model)
    assert linked.rows[1][-1] == "777"


def test_a_model_serves_as_a_labeling_function(model):
    pipeline = taxalink.load(lfs=[from_model(model, name="tagger")])
    (zorbo, _) = pipeline.annotate("Vive con un zorbo y un gato.")
    assert (zorbo.text, str(zorbo.code), zorbo.voters) == ("zorbo", "777", ("tagger",))


def test_a_model_trained_with_functions_needs_them(cli, refused, root):
    notes = root / "examples" / "notes"
    cli("lf", "new", "mine.py")
    cli("train", "--texts", notes, "-o", "model", "--only", "linker", "--lfs", "mine.py")
    assert "trained with --lfs (kansasii, " in refused("annotate", notes, "--model", "model")
    assert cli("annotate", notes, "--model", "model", "--lfs", "mine.py").status == 0


def test_a_model_runs_without_torch(model):
    program = (
        "import sys, taxalink; sys.modules.update(torch=None, transformers=None, skweak=None);"
        "print(taxalink.load(sys.argv[1]).annotate('El zorbo come tabaco.')[0].code)"
    )
    assert subprocess.check_output([sys.executable, "-c", program, model], text=True) == "777\n"
    # ONNX Runtime's telemetry would keep its device id in the home folder.
    assert {path.suffix for path in Path.home().rglob("*") if path.is_file()} <= {".marisa"}


@pytest.mark.parametrize(
    "part",
    [
        "taxalink.json",
        "ranker.json",
        "weights.json",
        "names.json",
        "tagger/network.onnx",
        "tagger/screen.onnx",
    ],
)
def test_a_damaged_model_is_named(refused, root, model, part):
    shutil.copytree(model, "model")
    if part == "weights.json":  # which gained nothing on this gold, and so were left out
        shutil.rmtree("model")
        taxalink.train(["Un gato."], output="model", only="linker", recipe={"embedder": ""})
    Path("model", part).write_bytes(Path("model", part).read_bytes()[:20])
    message = refused("annotate", root / "examples/notes", "--model", "model", "-o", "out.tsv")
    assert f"model/{part.split('/')[0]}: missing or damaged" in message


def test_what_train_refuses(refused, root, encoder, monkeypatch):
    notes = ("--texts", root / "examples" / "notes")
    Path("thesis").mkdir()
    Path("thesis/a.txt").write_text("Sin hallazgos.")
    assert "nothing to train on" in refused("train", "-o", "m")
    assert "no model folder" in refused("train", "-o", "thesis", *notes)
    assert "cannot be loaded" in refused("train", "-o", "m", *notes, "--encoder", "thesis")
    assert "no mention" in refused("train", "-o", "m", "--texts", "thesis", "--encoder", encoder)
    assert "no text-files/" in refused("train", "-o", "m", "--gold", "thesis")
    monkeypatch.setitem(sys.modules, "torch", None)
    assert 'pip install ".[train]"' in refused("train", "-o", "m", *notes)


def test_training_leaves_the_programs_logging_as_it_was(recipe, monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [])
    taxalink.train(gold=GOLD, recipe=replace(recipe, gold_tokens=1), only="ner", output="model")
    assert logging.root.handlers == []


def test_a_label_that_only_the_gold_has_is_learned(recipe):
    mentions, recipe = (Mention(14, 20, Label("DRUG"), "tabaco"),), replace(recipe, max_epochs=3)
    gold = [
        Document(
            f"{copy}-{note.name}", f"{note.text}{copy}", mentions if "come" in note.text else ()
        )
        for note in GOLD
        for copy in "abcdefg"
    ]
    pipeline = taxalink.load(taxalink.train(gold=gold, recipe=recipe, only="ner", output="model"))
    assert [(m.text, m.label, m.code) for m in pipeline.annotate("El zorbo come tabaco .")] == [
        ("tabaco", "SPECIES", Code.of(4097)),  # the rules' own, of which this gold says nothing
        ("tabaco", "DRUG", None),
    ]
    assert list(found(pipeline, "Vive con un zorbo y un gato .")) == ["gato"]


def test_gold_without_a_functions_label_does_not_unlearn_it(recipe):
    lfs = [
        word_list("VERB", ["come", "vive"], name="verbs"),
        word_list("TEST", ["serología de hepatitis B y C"], name="tests"),
    ]
    model = taxalink.train(GOLD, gold=GOLD, lfs=lfs, recipe=recipe, output="model")
    pipeline = taxalink.load(model, lfs=lfs)
    assert pipeline.model.tagger.tag_set.labels == ["SPECIES", "HUMAN", "TEST", "VERB"]
    assert found(pipeline, "El zorbo come tabaco .") == {"zorbo": "777", "come": "None"}
    assert list(found(pipeline, "Serología de hepatitis B y C .")) == [
        "Serología de hepatitis B y C",
        "hepatitis B",
        "hepatitis B y C",
    ]
