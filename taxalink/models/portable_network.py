"""Writing a network that reads no votes as one of transformers' token classifiers."""

import copy
import shutil
from collections.abc import Mapping
from pathlib import Path

import torch
import transformers
from safetensors.torch import save_file
from torch import Tensor

from taxalink.models.features import Hint
from taxalink.models.network import Network
from taxalink.models.portable import CONFIG, WEIGHTS
from taxalink.models.portable_tokenizer import write_tokenizer
from taxalink.models.tags import END, OUTSIDE
from taxalink.models.windows import Windows


def is_portable(network: Network) -> bool:
    """Return whether transformers' token classifier is just this encoder and a linear layer."""
    if type(network.encoder.config) not in transformers.MODEL_FOR_TOKEN_CLASSIFICATION_MAPPING:
        return False
    classifier = _empty_classifier(network)
    return classifier.state_dict().keys() <= _weights(network, classifier).keys()


def write_portable(
    network: Network, windows: Windows, special: Mapping[str, str], folder: Path
) -> None:
    classifier = _empty_classifier(network)
    weights = _weights(network, classifier)
    words = classifier.get_input_embeddings().weight
    kept = {
        name: _folded(network, windows) if tensor is words else weights[name].clone()
        for name, tensor in classifier.state_dict(keep_vars=True).items()
    }
    folder.mkdir()
    classifier.config.to_json_file(folder / CONFIG)
    save_file(kept, folder / WEIGHTS, {"format": "pt"})
    shutil.copymode(folder / CONFIG, folder / WEIGHTS)  # safetensors ignores the umask
    write_tokenizer(windows, special, folder)


def _empty_classifier(network: Network) -> transformers.PreTrainedModel:
    config = copy.deepcopy(network.encoder.config)
    config.id2label = dict(enumerate(network.tag_set.names))
    config.label2id = {name: number for number, name in config.id2label.items()}
    for name in ("_name_or_path", "auto_map", "custom_pipelines", "tokenizer_class"):
        vars(config).pop(name, None)  # where the encoder came from, and the code that it names
    with torch.device("meta"):
        classifier: transformers.PreTrainedModel = (
            transformers.AutoModelForTokenClassification.from_config(config)
        )
    classifier.config.architectures = [type(classifier).__name__]
    return classifier


def _weights(network: Network, classifier: transformers.PreTrainedModel) -> dict[str, Tensor]:
    """Return the network's weights under the classifier's names, without the nested-end output."""
    encoder = network.encoder.state_dict(prefix=f"{classifier.base_model_prefix}.")
    head = network.head.state_dict(prefix="classifier.")
    return encoder | {name: tensor[:END] for name, tensor in head.items()}


@torch.no_grad()
def _folded(network: Network, windows: Windows) -> Tensor:
    """Return the word embeddings plus the constant vote and hint that the network adds to each."""
    words, votes = network.words.weight, network.votes.weight
    hint = network.hints.weight[Hint.NONE]
    folded = words + votes[network.tag_set.no_vote] + hint
    special = windows.tokenizer.encode("").ids
    folded[special] = words[special] + votes[OUTSIDE] + hint  # as in `Window.spread`
    return folded
