"""The parts of a sentence that the encoder reads, alike in training and in use."""

import numpy as np
from numpy.typing import NDArray


def passages(uncertain: NDArray[np.bool_], marked: NDArray[np.bool_], reach: int) -> list[range]:
    """Return a sentence's stretches within `reach` tokens of an uncertain one, or all of it for 0.

    No stretch cuts or touches a run of `marked` tokens, so a mention is read whole or not at all.
    """
    if not uncertain.any():
        return []
    if not reach:
        return [range(len(uncertain))]
    near = np.zeros_like(uncertain)
    for run in stretches(uncertain):
        near[max(0, run.start - reach) : run.stop + reach] = True
    return [run for run in stretches(near | marked) if near[run.start : run.stop].any()]


def stretches(flags: NDArray[np.bool_]) -> list[range]:
    """Return the runs of true values."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    return [range(*pair) for pair in edges.reshape(-1, 2).tolist()]
