"""Plays the games of a `TextEnv`. Replies are slow and cost money, so each is asked for once, and none is wasted."""

import copy
import textwrap
import warnings
from collections.abc import Callable, Sequence
from itertools import takewhile
from typing import Any, NamedTuple

from snake_agents.playing.actors import Actor, BatchActor
from snake_agents.playing.environment import Environment
from snake_agents.playing.luck import with_luck_checked
from snake_agents.playing.seeded import seeded
from snake_agents.playing.text_env import TextEnv
from snake_agents.support.printable import printable
from snake_env.core import Ending, Recording, brief

PROMPTS_AT_ONCE, LONGEST_CAUSE = 64, 300


class Conversations(NamedTuple):
    recordings: list[Recording]
    invalid_share: float
    warnings: list[str]


class Conversation:
    """One game, from its reset."""

    def __init__(self, env: Any, seed: int) -> None:
        self._env, self._game = env, env.unwrapped
        self.replies = self.invalid = 0
        self.recording: Recording | None = None
        self._game._start_tape()
        self.prompt, _ = env.reset(seed=seed)
        self._game._ask_tape("lock")

    def reply(self, text: str) -> None:
        self.prompt, _, terminated, truncated, info = self._env.step(text)
        self.replies, self.invalid = self.replies + 1, self.invalid + info["invalid_reply"]
        if terminated or truncated:
            (final,), _ = self._game._ask_tape("states")
            (taped,) = self.close()
            self.recording = taped._replace(final=final, is_forfeit=info["ending"] == Ending.INVALID_REPLIES)

    def close(self) -> list[Recording]:
        return self._game._stop_tape()


def is_in_words(environment: Environment) -> bool:
    if TextEnv.__name__ in environment.inner_wrappers:
        raise ValueError("give a single TextEnv, not a vector of them; batched=True then plays many episodes at once")
    return any(isinstance(layer, TextEnv) for layer in environment.layers)


def replies_to(actor: Actor, prompts: list[str]) -> list[str]:
    if not isinstance(actor, BatchActor):
        return [actor.ask(prompt) for prompt in prompts]
    replies = actor.ask(prompts)
    if isinstance(replies, str) or not hasattr(replies, "__len__") or len(replies) != len(prompts):
        raise ValueError(f"with batched=True the function must return a reply for each prompt, not {brief(replies)}")
    return list(replies)


def prompts_at_once(actor: Actor) -> int:
    return PROMPTS_AT_ONCE if isinstance(actor, BatchActor) else 1


def stopped_by(error: BaseException, done: int, wanted: int, what: str) -> str:
    """The warning for work that an error or Ctrl-C cut short. With nothing to show, the error is raised."""
    if not done:
        raise error
    cause = printable(textwrap.shorten(repr(error), LONGEST_CAUSE))
    warning = f"Only the first {done:,} of {wanted:,} {what} count, since the next was stopped by {cause}."
    warnings.warn(warning, stacklevel=2)
    return warning


def record_conversations(actor: Actor, seeds: Sequence[int], tick: Callable[..., None]) -> Conversations:
    """After an error, the games up to the first unfinished one are kept. Later ones would favour the short."""
    environment, at_once, cautions = actor.environment, prompts_at_once(actor), []
    envs = [environment.env, *(copy.deepcopy(environment.env) for _ in range(min(at_once, len(seeds)) - 1))]
    games: list[Conversation] = []
    try:
        with seeded(seeds[0], actor.agent, *environment.layers):
            for first in range(0, len(seeds), at_once):
                for env, seed in zip(envs, seeds[first : first + at_once], strict=False):
                    games.append(Conversation(env, seed))
                while playing := [game for game in games[first:] if game.recording is None]:
                    prompts = [game.prompt for game in playing]
                    for game, reply in zip(playing, replies_to(actor, prompts), strict=True):
                        game.reply(reply)
                    tick(len(games) - len(playing))
    except (Exception, KeyboardInterrupt) as error:
        games = list(takewhile(lambda game: game.recording is not None, games))
        cautions.append(stopped_by(error, len(games), len(seeds), "episodes"))
    finally:
        environment.ask("_stop_tape")
    recordings = [game.recording for game in games if game.recording is not None]
    invalid_share = sum(game.invalid for game in games) / sum(game.replies for game in games)
    return Conversations(with_luck_checked(environment.spec, recordings, seeds[: len(games)]), invalid_share, cautions)
