"""Seeds the generators that an agent may draw from while it is scored, and puts them back afterwards."""

import random
import sys
from collections.abc import Iterable, Iterator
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
        for offset, space in enumerate(_action_spaces(owners)):
            undo.callback(setattr, space, "_np_random", space._np_random)
            space.seed(seed + offset)
        if torch := sys.modules.get("torch"):  # An agent that has not imported it draws nothing from it.
            for generator in _torch_generators(torch):
                undo.callback(generator.set_state, generator.get_state())
                generator.manual_seed(seed)
        yield


def _action_spaces(owners: Iterable[Any]) -> list[spaces.Space]:
    """Each one once, although wrappers share theirs with what they wrap."""
    found = (getattr(owner, name, None) for owner in owners for name in ("action_space", "single_action_space"))
    return list({id(space): space for space in found if isinstance(space, spaces.Space)}.values())


def _torch_generators(torch: Any) -> list[Any]:
    """Those in use. `torch.manual_seed` would also leave a seed waiting for a GPU that has yet to start."""
    on_gpus = torch.cuda.default_generators if torch.cuda.is_initialized() else ()
    return [torch.default_generator, *on_gpus]
