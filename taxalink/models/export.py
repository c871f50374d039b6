"""Writing a trained network as ONNX."""

import json
import logging
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

import onnx
import torch

from taxalink.models.amendments import Thresholds
from taxalink.models.gate import Gate
from taxalink.models.network import Network
from taxalink.models.recipe import Recipe
from taxalink.models.smoothing import smoothed
from taxalink.models.tagger import GATE, NETWORK, SETTINGS, TOKENIZER
from taxalink.models.trainer import Phase
from taxalink.models.windows import GATE_INPUTS, INPUTS, Windows
from taxalink.support.errors import TaxalinkError

_KNOWN = ("bert", "roberta", "xlm-roberta")


def export(
    network: Network,
    gate: Gate | None,
    windows: Windows,
    recipe: Recipe,
    phases: Sequence[Phase],
    folder: Path,
    amends: Thresholds | None = None,
) -> None:
    folder.mkdir()
    windows.tokenizer.save(str(folder / TOKENIZER), pretty=False)
    settings: dict[str, object] = {
        "labels": network.tag_set.labels,
        "window": windows.size,
        "context": windows.context,
        "use_votes": recipe.use_votes,
        "doubt": recipe.doubt if gate else 0,
        "reach": recipe.passage_reach,
        "margin": recipe.margin if recipe.use_votes else 0,
    }
    if amends:
        settings["amends"] = asdict(amends)
    (folder / SETTINGS).write_text(json.dumps(settings) + "\n", "utf-8")
    with smoothed(network, [example for phase in phases for example in phase.data], recipe):
        write_onnx(network, INPUTS, (2, 8), folder / NETWORK)
    if gate:
        write_onnx(gate, GATE_INPUTS, (8,), folder / GATE)
    if recipe.quantise:
        quantise(folder)


def check_exportable(network: Network, recipe: Recipe) -> None:
    """Try exporting an unfamiliar kind of encoder, so that it fails before any training."""
    if network.encoder.config.model_type in _KNOWN:
        return
    try:
        with TemporaryDirectory() as scratch:
            write_onnx(network, INPUTS, (2, 8), Path(scratch, NETWORK))
    except torch.onnx.OnnxExporterError:
        raise TaxalinkError(
            f"{recipe.encoder}: this kind of encoder cannot be exported to ONNX. Choose a BERT or "
            "a RoBERTa."
        ) from None


def write_onnx(
    module: torch.nn.Module, inputs: tuple[str, ...], shape: tuple[int, ...], path: Path
) -> None:
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            module.cpu().eval(),
            tuple(torch.ones(shape, dtype=torch.int64) for _ in inputs),
            input_names=inputs,
            dynamic_shapes=[dict.fromkeys(range(len(shape)), torch.export.Dim.DYNAMIC)]
            * len(inputs),
            verbose=False,
        )
    assert program is not None
    for node in program.model.graph.all_nodes():
        node.metadata_props.clear()  # stack traces, which hold local paths
    program.save(path)


def quantise(folder: Path) -> None:
    """Quantise a tagger's matrices and embeddings to 8 bits."""
    with _quantising(folder / NETWORK) as model:
        from onnxruntime import quantization

        # Seven bits of each weight, because eight overflow on CPUs without VNNI.
        quantization.quantize_dynamic(
            model,
            folder / NETWORK,
            op_types_to_quantize=["MatMul", "Gather"],
            per_channel=True,
            reduce_range=True,
        )


def quantise_by_blocks(path: Path) -> None:
    """Quantise a network's matrices to 8 bits, with a scale for each block of values.

    It runs at half the speed of one scale for all, which a few large activations make too coarse
    for comparing vectors.
    """
    with _quantising(path) as model:
        from onnxruntime.quantization import matmul_nbits_quantizer as blocks

        settings = blocks.DefaultWeightOnlyQuantConfig(is_symmetric=True, accuracy_level=4, bits=8)
        quantiser = blocks.MatMulNBitsQuantizer(model, algo_config=settings)
        quantiser.process()
        onnx.save(quantiser.model.model, path)


@contextmanager
def _quantising(path: Path) -> Iterator[onnx.ModelProto]:
    """The network, with logging off. Import ONNX Runtime inside, when its telemetry is off too."""
    model = onnx.load(path)
    del model.graph.value_info[:]  # the quantiser transposes weights, and checks them against these
    # The quantiser logs to the root logger. With no handler there, Python would add one for good.
    logging.root.addHandler(handler := logging.NullHandler())
    disabled = logging.root.manager.disable
    logging.disable(max(disabled, logging.WARNING))
    try:
        yield model
    finally:
        logging.disable(disabled)
        logging.root.removeHandler(handler)
