"""A Hugging Face token classifier as a labeling function."""

import pytest
import torch
import transformers

import taxalink
from taxalink import TaxalinkError, from_model
from taxalink.models.token_classifier import TokenClassifier

TAGS = ["O", "B-MED", "B-LOC"]


@pytest.fixture(scope="module")
def classifier(tmp_path_factory, write_encoder):
    """It has no layers, and tags two words by their embeddings."""
    folder = write_encoder(tmp_path_factory.mktemp("classifier"), ["zorabol Lugo"])
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder, pad_token="[UNK]")
    config = transformers.AutoConfig.from_pretrained(folder, num_hidden_layers=0, num_labels=3)
    config.id2label = dict(enumerate(TAGS))
    model = transformers.BertForTokenClassification(config)
    with torch.no_grad():
        embeddings = model.bert.embeddings
        for table in (embeddings.position_embeddings, embeddings.token_type_embeddings):
            table.weight.zero_()
        tags = [{"zorabol": 1, "Lugo": 2}.get(tokenizer.decode(n), 0) for n in range(5)]
        embeddings.word_embeddings.weight.copy_(torch.eye(32)[tags])
        model.classifier.weight.copy_(torch.eye(3, 32))
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def found(function, text):
    mentions = taxalink.load(lfs=[function], disable="all").annotate(text)
    return [(mention.start, mention.text, mention.label) for mention in mentions]


def test_its_labels_are_kept_or_mapped(classifier):
    text = "Vive desde hace años en Lugo. Toma zorabol."
    assert found(from_model(classifier), text) == [(24, "Lugo", "LOC"), (35, "zorabol", "MED")]
    assert found(from_model(classifier, {"MED": "DRUG"}), text) == [(35, "zorabol", "DRUG")]
    assert found(from_model(classifier), "") == []


def test_a_sentence_longer_than_its_window_is_read_to_the_end(classifier):
    assert found(from_model(classifier), "y " * 300 + "zorabol") == [(600, "zorabol", "MED")]


def test_a_run_reads_each_note_once(classifier, monkeypatch):
    read, find = [], TokenClassifier.find
    monkeypatch.setattr(TokenClassifier, "find", lambda *both: read.append(1) or find(*both))
    notes, given = ["Toma zorabol.", "Vive en Lugo."], {"lfs": [from_model(classifier)]}
    taxalink.train(notes, output="model", recipe={"embedder": ""}, language="es", **given)
    assert len(read) == len(notes)


def test_what_it_refuses(classifier, write_encoder):
    with pytest.raises(TaxalinkError, match=r"has no label 'PER'\. It has: LOC, MED"):
        from_model(classifier, {"PER": "HUMAN"})
    with pytest.raises(TaxalinkError, match="not trained to classify tokens"):
        from_model(write_encoder("encoder"))
    with pytest.raises(TaxalinkError, match="cannot be loaded"):
        from_model("nobody/nothing")
    with pytest.raises(TaxalinkError, match="no such file"):
        from_model("model/")
