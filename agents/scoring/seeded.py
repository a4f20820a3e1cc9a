"""Seeds the generators that an agent may draw from while it is scored, and puts them back afterwards."""

import random
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np
from gymnasium import spaces


@contextmanager
def seeded(seed: int, *owners: Any) -> Iterator[None]:
    """Covers Python's, NumPy's and torch's global generators, and the action spaces of `owners`."""
    with ExitStack() as undo:
        undo.callback(random.setstate, random.getstate())
        random.seed(seed)
        undo.callback(np.random.set_state, np.random.get_state(legacy=False))
        np.random.seed(seed % 2**32)
        for owner in owners:
            for name in "action_space", "single_action_space":
                if isinstance(space := getattr(owner, name, None), spaces.Space):
                    undo.callback(setattr, space, "_np_random", space._np_random)
                    space.seed(seed)
        if torch := sys.modules.get("torch"):  # An agent that has not imported it draws nothing from it.
            for generator in _torch_generators(torch):
                undo.callback(generator.set_state, generator.get_state())
                generator.manual_seed(seed)
        yield


def _torch_generators(torch: Any) -> list[Any]:
    """Those in use. `torch.manual_seed` would also leave a seed waiting for a GPU that has yet to start."""
    on_gpus = torch.cuda.default_generators if torch.cuda.is_initialized() else ()
    return [torch.default_generator, *on_gpus]
