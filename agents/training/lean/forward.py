"""The network's outputs, in the quickest numbers that the processor has."""

from typing import Any

import torch

MASKED = -1e8
"""The logit of an action that is not allowed."""


def quickest_precision() -> torch.dtype:
    """bfloat16 where the processor multiplies it natively. Elsewhere it is far slower than float32."""
    has: dict[str, Any] = getattr(torch.cpu, "get_capabilities", dict)()
    return torch.bfloat16 if has.get("avx512_bf16") or has.get("amx_bf16") else torch.float32


def outputs(network: Any, observations: torch.Tensor, allowed: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """The log chances (actions, n) and the values (n,). The hidden layers work in the precision of `observations`.

    Actions are the first axis, because torch is slow along a last axis as short as theirs.
    """
    with torch.autocast("cpu", enabled=observations.dtype == torch.bfloat16):
        features = network.features_extractor(observations)
    heads = network.action_net, network.value_net
    weights, biases = torch.cat([head.weight for head in heads]), torch.cat([head.bias for head in heads])
    found = torch.addmm(biases[:, None], weights, features.float().T)
    logits, values = found[:-1], found[-1]
    return logits.masked_fill(~allowed.T, MASKED).log_softmax(0), values
