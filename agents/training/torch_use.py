"""What all our training does around torch."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch

from snake_agents.training.jobs import turn_to_train


@contextmanager
def torch_for_training(threads: int) -> Iterator[None]:
    with turn_to_train(threads):
        validated = torch.distributions.Distribution._validate_args
        torch.distributions.Distribution.set_default_validate_args(False)
        torch.set_flush_denormal(True)  # The gradients of a sure policy are tiny, and denormals are slow.
        try:
            yield
        finally:
            torch.distributions.Distribution.set_default_validate_args(validated)
            torch.set_flush_denormal(False)


def seed_at(seed: int, done: int) -> int:
    """Hashed, so that runs with neighbouring seeds share no games. Scorecards use seeds from 2**62 up."""
    return int(np.random.SeedSequence([seed, done]).generate_state(1)[0])


def check_finite(network: torch.nn.Module, done: int) -> None:
    if not all(weights.isfinite().all() for weights in network.parameters()):
        raise RuntimeError(
            f"training diverged: by step {done:,} some weights were NaN or infinite, and they were not saved; "
            "try a lower learning_rate or smaller rewards"
        )
