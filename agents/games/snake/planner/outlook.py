"""Ranks safe positions: a small network guesses from their features how many moves they will yet cost.

The arithmetic is plain IEEE in a fixed order, so the planner plays alike on every machine.
"""

from typing import NamedTuple

import numpy as np

from snake_env.core import subroutine


class Network(NamedTuple):
    """The last row of a layer is its bias."""

    first: np.ndarray  # float32 (FEATURES + 1, width)
    second: np.ndarray  # float32 (width + 1, width)
    last: np.ndarray  # float32 (width,)
    direct: np.ndarray  # float32 (FEATURES,): weights that pass the layers by
    hidden: np.ndarray  # float32 (2, width), scratch


@subroutine
def outlook(network: Network, features: np.ndarray) -> float:
    """In sides of the board. Only differences between snakes of one length mean anything."""
    _apply(network.first, features, network.hidden[0])
    _apply(network.second, network.hidden[0], network.hidden[1])
    total = 0.0
    for k in range(len(network.last)):
        total += network.hidden[1, k] * network.last[k]
    for k in range(len(features)):
        total += features[k] * network.direct[k]
    return total


@subroutine
def _apply(layer: np.ndarray, inputs: np.ndarray, outputs: np.ndarray) -> None:
    for j in range(len(outputs)):
        outputs[j] = layer[len(inputs), j]
    for k in range(len(inputs)):
        value = inputs[k]
        if value:
            for j in range(len(outputs)):
                outputs[j] += value * layer[k, j]
    for j in range(len(outputs)):
        outputs[j] = max(outputs[j], np.float32(0))
