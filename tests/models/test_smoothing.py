from collections import Counter

import torch

from taxalink import Document
from taxalink.lexicon.note import Note
from taxalink.models.examples import examples
from taxalink.models.network import Network, load_encoder
from taxalink.models.recipe import load_recipe
from taxalink.models.smoothing import smoothed
from taxalink.models.tags import TagSet
from taxalink.models.windows import padded


def test_a_large_channel_is_scaled_down_and_nothing_else_changes(tmp_path, write_encoder, rules):
    text = "Vive con un gato ."
    recipe = load_recipe("default", write_encoder(tmp_path, [text]))
    encoder, windows = load_encoder(recipe)
    network, layer = Network(encoder, TagSet(), recipe), encoder.encoder.layer[0]
    torch.nn.init.normal_(network.head.weight)
    layer.attention.output.LayerNorm.bias.data[0] = 200
    note, found = Note(Document("", text), rules.kb), rules.annotate(text)
    (example,) = examples(windows, TagSet(), note, found, found, Counter(), 1)
    inputs = padded([(example.window, example.features)])
    peaks, dense = [], layer.intermediate.dense
    dense.register_forward_hook(lambda _, given, out: peaks.append(given[0].abs().max().item()))

    def logits():
        return network.eval()(**{name: torch.from_numpy(x) for name, x in inputs.items()})

    before, weights = logits(), dense.weight.clone()
    with smoothed(network, [example], recipe):
        assert torch.equal(logits(), before)
        assert peaks[-1] < peaks[0] / 4
    assert torch.equal(dense.weight, weights)
    assert torch.equal(logits(), before)
