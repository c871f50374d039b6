"""`export`, on tiny random encoders with each kind of tokenizer."""

import json
import shutil
import stat
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors

import taxalink
from taxalink import Document, Label, Mention, Note
from taxalink.models import features
from taxalink.models.network import Network, load_encoder
from taxalink.models.portable_network import is_portable, write_portable
from taxalink.models.recipe import load_recipe
from taxalink.models.tags import END, TagSet
from taxalink.models.windows import padded
from taxalink.pipeline.training import train

SENTENCES = {
    "Crece E. coli, y tiene un gato.": [("E. coli", "SPECIES"), ("gato", "SPECIES")],
    "Su madre (VIH+) toma zorbo.": [("madre", "HUMAN"), ("VIH", "SPECIES"), ("zorbo", "DRUG")],
    "Sin fiebre, ni tos.": [],
}
GOLD = [
    Document(
        f"{copy}-{number}",
        f"{text}\n{copy:b}".replace("0", ",").replace(
            "1", "."
        ),  # since copies of a note count as one
        tuple(Mention(text.index(s), text.index(s) + len(s), Label(kind), s) for s, kind in spans),
    )
    for copy in range(130)
    for number, (text, spans) in enumerate(SENTENCES.items())
]
SPECIAL = {"bos_token": "<s>", "pad_token": "<pad>", "eos_token": "</s>", "unk_token": "<unk>"}
SIZE = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2}
CONFIGS = {
    "unigram": transformers.XLMRobertaConfig,
    "bytes": transformers.RobertaConfig,
    "wordpiece": transformers.BertConfig,
}


def letter_tokenizer(kind):
    """One that splits every word into several pieces."""
    special, letters = list(SPECIAL.values()), sorted(set("".join(SENTENCES)) - {" "})

    def numbered(pieces):
        return {piece: number for number, piece in enumerate([*special, *pieces])}

    if kind == "unigram":
        pieces = numbered(["▁", "▁c", "▁g", *letters])
        tokenizer = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], 3))
        tokenizer.pre_tokenizer = pre_tokenizers.Metaspace(prepend_scheme="first")
        tokenizer.decoder = decoders.Metaspace()
    elif kind == "bytes":
        pieces = numbered([*sorted(pre_tokenizers.ByteLevel.alphabet()), "Ġc", "Ġg"])
        tokenizer = Tokenizer(models.BPE(pieces, [("Ġ", "c"), ("Ġ", "g")]))
        tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    else:
        pieces = numbered([*letters, *(f"##{letter}" for letter in letters)])
        tokenizer = Tokenizer(models.WordPiece(pieces, unk_token="<unk>"))
        tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    return transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, **SPECIAL)


def recipe_with_encoder(folder, kind):
    tokenizer = letter_tokenizer(kind)
    tokenizer.save_pretrained(folder)
    torch.manual_seed(0)
    config = CONFIGS[kind](
        vocab_size=len(tokenizer), num_hidden_layers=1, max_position_embeddings=66, **SIZE
    )
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    recipe = load_recipe("portable", folder)
    # Only one of the sentences has no mention, so more of its copies are kept.
    return replace(recipe, learning_rate=0.003, batch_tokens=100, routine_sentences=0.5)


@pytest.fixture(scope="module")
def trained(tmp_path_factory, core):
    folder = tmp_path_factory.mktemp("trained")
    recipe = recipe_with_encoder(folder / "encoder", "unigram")
    train(folder / "model", [], GOLD, core, replace(recipe, max_epochs=2))
    return folder / "model"


@pytest.fixture
def model(trained):
    return shutil.copytree(trained, Path("model"))


@pytest.mark.parametrize("strategy", ["first", "simple"])
def test_the_pipeline_finds_what_our_tagger_finds(cli, model, core, strategy):
    assert 'aggregation_strategy="first"' in cli("export", model, "-o", "out").err
    theirs = transformers.pipeline("token-classification", "out", aggregation_strategy=strategy)
    ours = taxalink.load(model).model.tagger
    for text, found in zip(SENTENCES, theirs(list(SENTENCES), batch_size=3), strict=True):
        tagged = [(m.text, m.label) for m in ours.tag(Note(Document("", text), core), [])]
        assert [(text[m["start"] : m["end"]], m["entity_group"]) for m in found] == tagged
        assert tagged == SENTENCES[text]
    long = " ".join(list(SENTENCES) * 10)
    assert theirs(long, stride=16)[-1]["end"] > len(long) - 100


@pytest.mark.parametrize("kind", CONFIGS)
def test_raw_text_gets_our_pieces_offsets_and_logits(kind, core):
    recipe = recipe_with_encoder(Path("encoder"), kind)
    encoder, windows = load_encoder(recipe)
    network = Network(encoder, TagSet(), recipe).eval()
    for weights in (network.votes.weight, network.hints.weight, *network.head.parameters()):
        torch.nn.init.normal_(weights)
    write_portable(network, windows, SPECIAL, Path("out"))
    note = Note(Document("", "Crece E.coli,  (VIH1+) <s> y\tun gato."), core)
    (window,) = windows.of(note)
    inputs = transformers.AutoTokenizer.from_pretrained("out")(
        note.document.text, return_tensors="pt", return_offsets_mapping=True
    )
    offsets = inputs.pop("offset_mapping")[0]
    assert inputs["input_ids"][0].tolist() == window.pieces.tolist()
    assert offsets[window.heads, 0].tolist() == note.tokens.starts
    assert offsets[[*window.heads[1:], -1] - np.array(1), 1].tolist() == note.tokens.ends
    shown = window.spread(features.no_features(len(note.tokens), network.tag_set))
    ours = network(**{name: torch.from_numpy(x) for name, x in padded([(window, shown)]).items()})
    theirs = transformers.AutoModelForTokenClassification.from_pretrained("out")(**inputs).logits
    assert torch.allclose(theirs[0, 1:-1], ours[0, 1:-1, :END], atol=1e-4)


def test_word_pieces_keep_their_embeddings_and_only_a_portable_tagger_has_them():
    recipe = recipe_with_encoder(Path("encoder"), "unigram")

    def read(**settings):
        encoder, windows = load_encoder(replace(recipe, **settings))
        encoding = windows.tokenizer.encode("gato", add_special_tokens=False)
        comma = windows.tokenizer.token_to_id(",")
        return encoding.tokens, encoder.get_input_embeddings().weight[[*encoding.ids, comma]]

    (pieces, converted), (own_pieces, own) = read(), read(use_votes=True)
    assert pieces == ["g", "##a", "##t", "##o"]
    assert own_pieces == read(impact_taggers=True)[0] == ["▁g", "a", "t", "o"]
    assert torch.equal(converted, own)


def test_a_classifier_with_more_than_a_linear_head_is_not_portable():
    config = transformers.ModernBertConfig(num_hidden_layers=1, **SIZE)
    assert not is_portable(Network(transformers.ModernBertModel(config), TagSet(), load_recipe()))


def test_an_export_is_data_with_no_local_path_and_needs_no_torch(trained):
    program = (
        "import sys, taxalink; sys.modules.update(torch=None, transformers=None);"
        "print(taxalink.export(sys.argv[1], 'out'))"
    )
    assert subprocess.check_output([sys.executable, "-c", program, trained], text=True) == "out\n"
    files = list(Path("out").iterdir())
    assert {file.suffix for file in files} == {".json", ".safetensors"}
    assert not any(trained.parent.name.encode() in file.read_bytes() for file in files)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda stages: stages.pop("ner"), "has no tagger"),
        (lambda stages: stages["ner"]["recipe"].update(use_votes=True), "reads the rules' votes"),
        (lambda stages: None, "kept no weights"),
    ],
)
def test_a_model_that_cannot_be_exported_says_how_to_train_one(refused, model, change, cause):
    shutil.rmtree(model / "tagger/transformers")
    manifest = json.loads((model / "taxalink.json").read_text())
    change(manifest["stages"])
    (model / "taxalink.json").write_text(json.dumps(manifest))
    message = refused("export", model, "-o", "out")
    assert cause in message
    assert "taxalink train --recipe portable" in message


@pytest.mark.parametrize("name", ["model.safetensors", "tokenizer.json"])
@pytest.mark.parametrize("length", [0, 20, -10])
def test_a_file_that_was_cut_short_is_named(refused, model, name, length):
    file = model / "tagger/transformers" / name
    file.write_bytes(file.read_bytes()[:length])
    assert f"{file}: missing or damaged" in refused("export", model, "-o", "out")


def test_an_export_replaces_only_an_export(cli, refused, model):
    Path("out").mkdir()
    assert [cli("export", model, "-o", "out").status for _ in range(2)] == [0, 0]
    Path("out/README.md").write_text("mine")
    Path("link").symlink_to(model)
    shutil.copytree(model / "tagger/transformers", "theirs")
    for output in ("out", "theirs", "."):
        assert "no export's" in refused("export", model, "-o", output)
    for output in ("model", "model/new", "link/tagger/transformers"):
        assert "the model folder" in refused("export", model, "-o", output)
    assert "not a folder" in refused("export", model, "-o", "out/README.md")
    assert "not a model folder" in refused("export", "out", "-o", "new")


@pytest.mark.parametrize("private", [".", "tagger", "tagger/transformers/model.safetensors"])
def test_an_export_is_no_more_readable_than_the_model(model, private):
    def modes(folder):
        return {stat.S_IMODE(path.stat().st_mode) & 0o077 for path in (folder, *folder.iterdir())}

    assert modes(taxalink.export(model, "open")) == modes(model)
    (model / private).chmod(0o700)
    assert modes(taxalink.export(model, "open")) == {0}
