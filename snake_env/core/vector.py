"""A batch of games as a Gymnasium vector environment."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from snake_env.core.base import RENDER_MODES, EnvBase
from snake_env.core.checks import items, one_of, whole
from snake_env.core.loop import Outcome
from snake_env.core.options import Start
from snake_env.core.seeding import SeededBatch
from snake_env.core.stream import fresh_streams
from snake_env.core.threads import MAX_THREADS, ThreadedStepper

MAX_GAMES = 2**22
_ONE_FOR_EACH_GAME = {
    *("action_masks", "board", "get_state", "level", "position", "render", "walls"),
    *("bodies", "foods", "headings", "heads", "lengths"),
}


class BatchEnv(EnvBase, SeededBatch, VectorEnv):
    """Equals `SyncVectorEnv` over the single environment, seed for seed.

    Each registered subclass names `VectorEnv` again, because skrl knows a batch only by its direct base classes.
    """

    metadata = {"render_modes": RENDER_MODES, "autoreset_mode": AutoresetMode.NEXT_STEP}
    _user_attributes: dict[str, tuple[Any, ...]] = {}
    """What `set_attr` was given. It is replaced, never changed."""

    def __init__(
        self,
        num_envs: int = 1,
        *,
        max_episode_steps: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        threads: int = 1,
        render_mode: str | None = None,
        **kwargs: Any,
    ) -> None:
        """`kwargs` are the game's own arguments.

        Args:
            num_envs: The number of sub-environments.
            max_episode_steps: An episode is truncated after this many moves. None sets no limit.
            autoreset_mode: When an ended episode starts again: at the next step, in the same step, or only by `reset`.
            threads: How many threads share a step. It changes no result, and pays from some thousands of them.
            render_mode: "ansi" for text, "rgb_array" for an image, "human" for a window, or None.
        """
        self.num_envs = whole("num_envs", num_envs, 1, MAX_GAMES)
        self._stepper = ThreadedStepper(whole("threads", threads, 1, MAX_THREADS))
        unlimited = max_episode_steps is None or max_episode_steps == -1
        self._limit = -1 if unlimited else whole("max_episode_steps", max_episode_steps, 1, 2**62)
        self._make_batch(self.num_envs, render_mode, kwargs)
        self.metadata["autoreset_mode"] = self.autoreset_mode = AutoresetMode(autoreset_mode)
        self.single_observation_space = self._batch.observation_space
        self.single_action_space = self._batch.action_space
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._everyone = np.ones(self.num_envs, np.bool_)

    @cached_property
    def observation_space(self) -> Any:  # type: ignore[override]
        """The space of all the sub-environments. Made on demand, as its bounds take much memory."""
        return batch_space(self.single_observation_space, self.num_envs)

    def reset(self, *, seed: Any = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        """Start new episodes, and return their observations and infos.

        Args:
            seed: A number, which gives sub-environment i the seed `seed + i`, or a list with a seed or None for each.
            options: `{"reset_mask": bools}` starts only those that are marked. The single environment's
                options apply to each that is started. Episodes that start again by themselves have none.
        """
        start = self._batch.start_from(options)
        chosen = self._everyone
        if options and "reset_mask" in options:
            self._running()
            chosen = np.array(options["reset_mask"])
            if chosen.dtype != np.bool_ or chosen.shape != (self.num_envs,):
                raise ValueError(f"reset_mask must be {self.num_envs} bools, not {chosen.dtype} {chosen.shape}")
        return self._restart(seed, chosen, dict.fromkeys(np.flatnonzero(chosen).tolist(), start) if start else {})

    def _reset_each(self, seed: Any, options: Sequence[Any]) -> tuple[Any, dict[str, Any]]:
        """`reset`, with options for each sub-environment."""
        starts = [self._batch.start_from(each) for each in items("options", options, self.num_envs)]
        return self._restart(seed, self._everyone, {i: start for i, start in enumerate(starts) if start})

    def _restart(self, seed: Any, chosen: np.ndarray, starts: Mapping[int, Start]) -> tuple[Any, dict[str, Any]]:
        self._seed(seed, chosen)
        out = self._batch.restart(chosen, starts)
        self._started = True
        if self.render_mode == "human":
            self.render()
        return out.observation, self._info(out, chosen)

    def get_state(self) -> np.ndarray:
        """The single environment's `get_state()`, with a row for each sub-environment."""
        self._running()
        self._follow_generator()
        return self._states.save()

    def set_state(self, state: np.ndarray, seed: int | None = None) -> np.ndarray:
        """Put each sub-environment in a state, and return the observations. A bad state changes nothing.

        Args:
            state: A row for each sub-environment, from `get_state` of any single or vector environment on this board.
            seed: Without one, each future is the same again. With one, row i gets fresh food and dice from `seed + i`.
        """
        games = self._batch.world.games
        streams = None if seed is None else fresh_streams(seed, self.num_envs)
        self._states.restore(state, is_single=False)
        if streams is not None:
            games["stream"] = streams
        if self._limit > 0:
            games["over"] |= games["moves"] >= self._limit
        self._started = True
        self._keep_streams()
        if self.render_mode == "human":
            self.render()
        return self._batch.look()[0]

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        """Make a move in each sub-environment. Returns the observations, rewards, terminated, truncated and infos."""
        out = self._move(actions)
        observation, info = out.observation, self._info(out)
        if self.autoreset_mode is AutoresetMode.SAME_STEP and (done := out.terminated | out.truncated).any():
            final = np.full(self.num_envs, None)
            for i in np.flatnonzero(done):
                final[i] = observation[i]
            fresh = self._batch.restart(done)
            observation, info = fresh.observation, self._info(fresh)
            info.update(final_obs=final, _final_obs=done, final_info=self._info(out, done), _final_info=done.copy())
        if self.render_mode == "human":
            self.render()
        return observation, out.reward, out.terminated, out.truncated, info

    def _move(self, actions: Any) -> Outcome:
        batch, given = self._running(), np.asarray(actions)
        if given.dtype.kind not in "iu":
            raise TypeError(f"actions must be whole numbers, not {given.dtype}")
        if given.shape != (self.num_envs,):
            raise ValueError(f"actions must have the shape ({self.num_envs},), not {given.shape}")
        if self._np_random is not self._seeded_by:
            self._follow_generator()
        if self.autoreset_mode is AutoresetMode.DISABLED and batch.world.games["over"].any():
            ended = np.flatnonzero(batch.world.games["over"])[0]
            raise ResetNeeded(f'sub-environment {ended} has ended; reset it with options={{"reset_mask": ...}}')
        if batch.tape is not None:
            batch.tape.before_step(given)
        out = batch.blank()
        if not self._stepper.step(batch.kernels, (batch.world, given.astype(np.int64), self._limit, out)):
            i = np.flatnonzero((given < 0) | (given >= batch.actions))[0]
            raise ValueError(f"the action of sub-environment {i} must be from 0 to {batch.actions - 1}, not {given[i]}")
        return out

    def _info(self, out: Outcome, chosen: np.ndarray | None = None) -> dict[str, Any]:
        columns = {"action_mask": out.mask, "is_success": out.success, "ending": out.ending}
        if self._batch.points_key:
            columns[self._batch.points_key] = out.points
        info = {}
        for key, column in columns.items():
            if chosen is None:
                info[key], info["_" + key] = column, self._everyone.copy()
            else:
                info[key], info["_" + key] = np.zeros_like(column), chosen.copy()
                info[key][chosen] = column[chosen]
        return info

    def action_masks(self) -> np.ndarray:
        """The single environment's `action_masks()`, with a row for each sub-environment."""
        return self._running().masks()

    def render(self) -> Any:
        """A tuple with the text ("ansi") or the image ("rgb_array") of each sub-environment. In other modes, None."""
        frames = self._frames()
        return frames and tuple(frames)

    def close_extras(self, **kwargs: Any) -> None:
        """Close the window, if there is one. `close` calls this."""
        self._close_window()

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """For each sub-environment, the single environment's attribute `name`, or what that method returns."""
        if name in ("reset", "set_state", "step"):
            raise ValueError(f"the sub-environments move together: call {name}() on the vector environment itself")
        values = self._share(name)
        if name in self._user_attributes or not callable(values[0]):
            return tuple(value(*args, **kwargs) if callable(value) else value for value in values)
        result = values[0](*args, **kwargs)
        return tuple(result) if name in _ONE_FOR_EACH_GAME and result is not None else (result,) * self.num_envs

    def get_attr(self, name: str) -> tuple[Any, ...]:
        """As in `SyncVectorEnv`, this is `call` with no arguments."""
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """Set `np_random`, `render_mode` or an attribute of your own. A list has a value for each sub-environment."""
        listed = isinstance(values, list | tuple)
        each = tuple(items("values", values, self.num_envs)) if listed else (values,) * self.num_envs
        if name in ("np_random", "render_mode"):
            if any(value != each[0] for value in each):
                raise ValueError(f'the sub-environments share one {name}; vectorization_mode="sync" gives each its own')
            if name == "render_mode" and each[0] is not None:
                one_of(name, each[0], RENDER_MODES)
            setattr(self, name, each[0])
        elif name in self._batch.kwargs or name == "max_episode_steps" or name in dir(self):
            raise AttributeError(f"{name} cannot be set on the sub-environments; make a new one with gym.make_vec")
        else:
            self._user_attributes = {**self._user_attributes, name: each}

    def _share(self, name: str) -> tuple[Any, ...]:
        """The attribute `name` of each sub-environment. A method is the batch's own, and is not called."""
        if name in self._user_attributes:
            return self._user_attributes[name]
        if name == "np_random_seed":
            return tuple(self._seed_of_each())
        value = getattr(self, f"single_{name}" if name in ("action_space", "observation_space") else name)
        return tuple(value) if name in _ONE_FOR_EACH_GAME and not callable(value) else (value,) * self.num_envs
