"""Readying a network for 8 bits, after SmoothQuant (Xiao et al., 2023).

A few channels of a layer's input are twenty times as large as the rest, and one scale for all
leaves the rest a handful of levels. So those channels are scaled down, and their weights up.
"""

import random
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial

import torch
from torch import Tensor, nn

from taxalink.models.examples import Example
from taxalink.models.network import Network
from taxalink.models.recipe import Recipe
from taxalink.models.windows import padded

_SAMPLE = 100  # examples
_USUAL = 0.9  # the quantile of a layer's channels above which one is scaled down


@contextmanager
def smoothed(network: Network, data: Sequence[Example], recipe: Recipe) -> Iterator[None]:
    """Rescale the network during the block. The scales are powers of two, so it stays exact."""
    with ExitStack() as undo:
        for layer, peaks in _peaks(network.cpu().eval(), data, recipe).items():
            excess = (peaks / peaks.quantile(_USUAL).clamp(min=1e-6)).clamp(min=1)
            if (scales := excess.sqrt().log2().round().exp2()).max() > 1:
                layer.weight.data.mul_(scales)
                undo.callback(layer.weight.data.div_, scales)
                undo.enter_context(layer.register_forward_pre_hook(partial(_scaled, 1 / scales)))
        yield


def _scaled(scales: Tensor, _: nn.Module, inputs: tuple[Tensor]) -> Tensor:
    return inputs[0] * scales


def _peaks(network: Network, data: Sequence[Example], recipe: Recipe) -> dict[nn.Linear, Tensor]:
    """Return the largest input to each channel of the encoder's linear layers, on a sample."""
    peaks: dict[nn.Linear, Tensor] = {}

    def measure(layer: nn.Linear, inputs: tuple[Tensor]) -> None:
        found = inputs[0].abs().flatten(end_dim=-2).amax(dim=0)
        peaks[layer] = found.maximum(peaks.get(layer, found))

    rng, read = random.Random(recipe.seed), [e for e in data if not e.routine]
    with ExitStack() as hooks, torch.no_grad():
        for layer in network.encoder.modules():
            if isinstance(layer, nn.Linear):
                hooks.enter_context(layer.register_forward_pre_hook(measure))
        for example in rng.sample(read, min(_SAMPLE, len(read))):
            inputs = padded([(example.window, example.shown(recipe, rng))])
            network(**{name: torch.from_numpy(values) for name, values in inputs.items()})
    return peaks
