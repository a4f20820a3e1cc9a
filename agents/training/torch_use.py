"""What all our training does around torch."""

from collections.abc import Iterator
from contextlib import contextmanager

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
