"""`TextEnv`: any of our single environments, with prompts for observations and replies for actions.

Stored environment specs name this module, so it cannot move.
"""

import math
import string
from functools import cached_property
from typing import Any, cast

import gymnasium as gym
from gymnasium.utils import RecordConstructorArgs

from snake_agents.games.environment import Environment
from snake_agents.games.prompts import Prompts
from snake_agents.games.regrets import has_regrets, regrets
from snake_agents.language.prompt_space import PromptSpace
from snake_agents.language.replies import move_in
from snake_agents.language.saved_replies import resume
from snake_env.core import Ending, EnvBase, inspection

MOST_TRIES = 3
LONGEST_PROMPT, LONGEST_SAMPLE = 2**20, 4096


class TextEnv(gym.Wrapper, RecordConstructorArgs):
    """A game in words, for a language model. Each observation is a prompt that stands alone, and an action is a reply.

    A reply may be any text, and its last answer counts, as in "Answer: left". One whose move is unclear changes
    nothing and pays 0, and the prompt comes again with a note. The third such reply in a row terminates the episode
    with `Ending.INVALID_REPLIES`. That pays what a crash does, or in the ladders games -1 for each roll that was left.

    After a step, `info` also has "invalid_reply". Where the game is solved exactly and a win was sure, a valid
    reply has its move's "regret" too, as `regrets` gives it.

    Args:
        env: One of our single environments, such as `gym.make("snake_env/Snake-4x4-v1")`.

    Attributes:
        moves: The name of each action, in order.
    """

    resume = staticmethod(resume)

    def __init__(self, env: gym.Env) -> None:
        RecordConstructorArgs.__init__(self)
        environment = Environment(env)
        if not environment.is_single or env.action_space != environment.spec.sample.action_space:
            raise ValueError(f"TextEnv wraps a single environment that takes the game's own actions, not {env}")
        if any(isinstance(layer, gym.ActionWrapper | gym.RewardWrapper) for layer in environment.layers):
            raise ValueError("a wrapper of actions or rewards must go around TextEnv, and not inside it")
        super().__init__(env)
        self._game, self._prompts = environment.spec, Prompts.of(environment.spec)
        self.moves = list(self._prompts.moves())
        self.observation_space = PromptSpace(LONGEST_PROMPT, charset=string.printable)
        self.action_space = gym.spaces.Text(LONGEST_SAMPLE, min_length=0, charset=string.printable)
        self._tries = 0
        self._info: dict[str, Any] = {}
        self._last_prompt = ""

    @cached_property
    def _has_regrets(self) -> bool:
        return has_regrets(self._game)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[str, dict[str, Any]]:
        """Start a new episode, and return its first prompt and its info."""
        _, self._info = self.env.reset(seed=seed, options=options)
        self._tries = 0
        return self._prompt(), self._info_with()

    def step(self, action: str) -> tuple[str, float, bool, bool, dict[str, Any]]:
        """Play the move that a reply names, and return the next prompt, the reward, terminated, truncated and info."""
        batch, move = self._batch(), move_in(action, self.moves, self._last_prompt)
        if move is None and self._tries < MOST_TRIES and len(batch.playing()):
            return self._ask_again(batch)
        if move is None or self._tries == MOST_TRIES:
            gym.logger.warn("step() was called after the episode ended, and did nothing; call reset() first")
            return self._prompt(), 0.0, True, False, self._info_with(invalid_reply=move is None)
        regret = float(regrets(self.unwrapped)[move]) if self._has_regrets else math.nan
        _, reward, terminated, truncated, self._info = self.env.step(move)
        self._tries = 0
        known = {} if math.isnan(regret) else {"regret": regret}
        return self._prompt(), float(reward), terminated, truncated, self._info_with(invalid_reply=False, **known)

    def _ask_again(self, batch: Any) -> tuple[str, float, bool, bool, dict[str, Any]]:
        self._tries += 1
        is_lost = self._tries == MOST_TRIES
        if is_lost:
            inspection.forfeit(cast(EnvBase, self.unwrapped))  # So that `regrets` knows.
            self._info = {**self._info, "ending": int(Ending.INVALID_REPLIES)}
        reward = self._prompts.forfeit_reward(batch) if is_lost else 0.0
        return self._prompt(), reward, is_lost, False, self._info_with(invalid_reply=True)

    def _batch(self) -> Any:
        return inspection.running_batch(cast(EnvBase, self.unwrapped))

    def _info_with(self, **more: Any) -> dict[str, Any]:
        """Gymnasium wants no two infos to share an array."""
        return {**self._info, "action_mask": self._info["action_mask"].copy(), **more}

    def _prompt(self) -> str:
        note = (
            f"Your last reply was invalid: it did not end with an answer that names exactly one move. That is "
            f"{self._tries} in a row, and {MOST_TRIES} lose the game.\n\n"
        )
        self._last_prompt = self._prompts.prompt(self._batch(), 0)
        return (note if self._tries else "") + self._last_prompt
