"""A whole game as a table of states, and the exact values of a policy in it."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from scipy import sparse

from snake_env.core.base import EnvBase
from snake_env.core.chain import chain_values, chain_visits, endless_return, solve_directly
from snake_env.core.checks import brief, real, whole

SUM_TOLERANCE = 1e-5
"""How far a state's chances may be from adding up to 1. A softmax in float32 is well within it."""
ROUNDING = 1e-9
"""A transition's chances that come this close to 1 add up to 1."""
BOARD = ("width", "height", "wrap", "walls", "food", "start_length", "board")


class ExactModel(ABC):
    """Every state of a game, with the environment's own actions and rewards, and no limit on patience.

    Attributes:
        transitions: A CSR matrix (states * actions, states). Row `s * actions + a` has the chance of each next
            state. What it lacks of 1 is the chance that the game ends.
        rewards: The expected reward, (states, actions).
        start: The chance that a game starts in each state, (states,).
    """

    transitions: Any
    rewards: np.ndarray
    start: np.ndarray
    _board: list[Any]
    _layers: list[slice]
    """Runs of states, in order. No move leads to an earlier layer, so the last is solved first."""
    _loop_reward: float
    """The reward of every move that stays in its layer."""

    @abstractmethod
    def position(self, number: int) -> Any:
        """The position of the state with this number."""

    @abstractmethod
    def number(self, position: Any) -> int:
        """The number of this position's state."""

    @abstractmethod
    def _numbers(self, batch: Any) -> np.ndarray: ...

    @abstractmethod
    def _observe(self, numbers: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def _best_values(self, discount: float) -> np.ndarray: ...

    def numbers(self, envs: Any) -> np.ndarray:
        """The state of each game in a native batch of this board. A game of Snake that is won has none, and gets -1."""
        native = getattr(envs, "unwrapped", None)
        native = getattr(native, "_native", native)  # A BatchVecEnv holds one.
        if not isinstance(native, EnvBase):
            raise TypeError(
                f"numbers takes a vector environment as gym.make_vec makes it by default, not {brief(envs)}"
            )
        batch = native._running()
        if board_of(batch) != self._board:
            raise ValueError("these games are of another board than this model, so they have none of its states")
        return self._numbers(batch)

    def visits(self, chances: Any, discount: float = 1.0) -> np.ndarray:
        """(states,): how often a game of this policy is expected to be in each state, with move t counting discount**t.

        At discount 1, the states of a loop that the policy may enter and never leave have inf.
        """
        chances, discount = self._checked_chances(chances), real("discount", discount, 0, 1)
        visits, arrivals = np.zeros(len(chances)), self.start.copy()
        for layer in self._layers:
            choices, rows = _choice_matrix(chances[layer]), self._rows_of(layer)
            staying, leaving = _within(layer, rows, choices, discount)
            staying.eliminate_zeros()
            visits[layer] = chain_visits(staying, leaving, arrivals[layer])
            passing = np.where(np.isfinite(visits[layer]), visits[layer], 0)
            arrivals += discount * (passing @ choices @ rows)
        return visits

    def observations(self, numbers: Any) -> np.ndarray:
        """What the environment shows in the states with these numbers: a row for each, or one for a single number."""
        given = np.asarray(numbers)
        if given.size and given.dtype.kind not in "iu":
            raise TypeError(f"numbers must be whole numbers, not {given.dtype}")
        if given.size:
            self._checked_number(given.min())
            self._checked_number(given.max())
        rows = self._observe(given.astype(np.int64).ravel())
        return rows.reshape(given.shape + rows.shape[1:])

    def optimal_values(self, discount: float = 1.0) -> tuple[np.ndarray, np.ndarray]:
        """V* (states,) and Q* (states, actions), for a discount from 0 to 1.

        At discount 1, a game that never ends is worth 0, inf or -inf, by the sign of the reward for a plain move.
        """
        discount = real("discount", discount, 0, 1)
        values = self._best_values(discount)
        return values, self._action_values(values, self.rewards, discount)

    def policy_values(self, chances: Any, discount: float = 1.0) -> tuple[np.ndarray, np.ndarray]:
        """V (states,) and Q (states, actions) of the policy that takes action a in state s with `chances[s, a]`.

        At discount 1, a game that never ends is worth 0, inf or -inf, by the sign of the reward for a plain move.
        It raises if the policy leaves some loop so seldom, about once in 1e15 moves, that doubles cannot tell.
        """
        discount = real("discount", discount, 0, 1)
        values = self._expected_sum(self._checked_chances(chances), self.rewards, discount, self._loop_reward)
        return values, self._action_values(values, self.rewards, discount)

    def _checked_number(self, number: Any) -> int:
        return whole("a state's number", number, 0, len(self.start) - 1)

    def _checked_chances(self, chances: Any) -> np.ndarray:
        wanted = f"chances must be numbers in the shape (states, actions), which is {self.rewards.shape}"
        try:
            given = np.asarray(chances)
        except ValueError:
            raise ValueError(f"{wanted}, not {brief(chances)}") from None
        if given.dtype.kind not in "biuf":
            raise TypeError(f"{wanted}, not {brief(chances)}")
        if given.shape != self.rewards.shape:
            raise ValueError(f"{wanted}, not {given.shape}")
        sums = given.sum(axis=1, dtype=np.float64)
        is_right = (given >= 0).all(axis=1) & (abs(sums - 1) <= SUM_TOLERANCE)
        if not is_right.all():
            state = is_right.argmin()
            raise ValueError(
                f"the probabilities of state {state} must be at least 0 and add up to 1, not {given[state]}"
            )
        return given / sums[:, None]

    def _rows_of(self, layer: slice) -> Any:
        actions = self.rewards.shape[1]
        return self.transitions[layer.start * actions : layer.stop * actions]

    def _action_values(self, values: np.ndarray, rewards: np.ndarray, discount: float) -> np.ndarray:
        return rewards + discount * (self.transitions @ values).reshape(rewards.shape)

    def _expected_sum(self, chances: np.ndarray, rewards: np.ndarray, discount: float, loop: float) -> np.ndarray:
        """The policy's values under any rewards, of which `loop` is the one paid in a loop that is never left."""
        values, endless = np.zeros(len(chances)), endless_return(loop, discount)
        for layer in reversed(self._layers):
            rows, choices = self._rows_of(layer), _choice_matrix(chances[layer])
            staying, leaving = _within(layer, rows, choices, discount)
            # This layer's own values are still 0, so only the later layers count here.
            earned = choices @ (rewards[layer].ravel() + discount * (rows @ values))
            values[layer] = chain_values(staying, leaving, earned, endless, self._solve)
        return values

    def _solve(self, moves: Any, leaving: np.ndarray, rewards: np.ndarray) -> np.ndarray:
        return solve_directly(moves, leaving, rewards)


def board_of(batch: Any) -> list[Any]:
    """All that the states of a game depend on."""
    return [batch.env_id.rpartition("-v")[0], *map(batch.kwargs.get, BOARD)]


def _within(layer: slice, rows: Any, choices: Any, discount: float) -> tuple[Any, np.ndarray]:
    """A policy's discounted moves that stay in a layer, and what each state's lack of 1."""
    staying = rows[:, layer]
    going = 1 - staying @ np.ones(staying.shape[1])
    going[going < ROUNDING] = 0
    return discount * (choices @ staying), (1 - discount) + discount * (choices @ going)


def _choice_matrix(chances: np.ndarray) -> Any:
    """(states, states * actions). It stores no zeros, so an infinite value counts only if its action is played."""
    states, actions = np.nonzero(chances)
    columns = states * chances.shape[1] + actions
    return sparse.csr_matrix((chances[states, actions], (states, columns)), shape=(len(chances), chances.size))
