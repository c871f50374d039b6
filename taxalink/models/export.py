"""Writing a trained network as ONNX."""

import json
import logging
import warnings
from pathlib import Path

import torch

from taxalink.models.network import Network
from taxalink.models.recipe import Recipe
from taxalink.models.tagger import NETWORK, SETTINGS, TOKENIZER
from taxalink.models.windows import INPUTS, Windows


def export(network: Network, windows: Windows, recipe: Recipe, folder: Path) -> None:
    folder.mkdir()
    windows.tokenizer.save(str(folder / TOKENIZER), pretty=False)
    settings = {"window": windows.size, "context": windows.context, "use_votes": recipe.use_votes}
    (folder / SETTINGS).write_text(json.dumps(settings) + "\n", "utf-8")
    example = tuple(torch.ones((2, 8), dtype=torch.int64) for _ in INPUTS)
    free = torch.export.Dim.DYNAMIC
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            network.cpu().eval(),
            example,
            input_names=INPUTS,
            dynamic_shapes=[{0: free, 1: free}] * len(INPUTS),
            verbose=False,
        )
    assert program is not None
    for node in program.model.graph.all_nodes():
        node.metadata_props.clear()  # stack traces, with this machine's paths
    program.save(folder / NETWORK)
    if recipe.quantise:
        quantise(folder)


def quantise(folder: Path) -> None:
    """Give a tagger's matrices and embeddings 8 bits."""
    import onnx
    from onnxruntime import quantization  # after `tagger`, which turns its telemetry off

    model = onnx.load(folder / NETWORK)
    del model.graph.value_info[:]  # the quantiser transposes weights, and checks them against these
    logging.disable(logging.WARNING)
    try:
        # Seven bits of each weight, because eight overflow on CPUs without VNNI.
        quantization.quantize_dynamic(
            model,
            folder / NETWORK,
            op_types_to_quantize=["MatMul", "Gather"],
            per_channel=True,
            reduce_range=True,
        )
    finally:
        logging.disable(logging.NOTSET)
