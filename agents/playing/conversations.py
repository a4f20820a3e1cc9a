"""Plays the episodes of a `TextEnv`. Replies are slow and cost money, so each is asked for once, and none is wasted."""

import copy
import textwrap
import warnings
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from snake_agents.games.environment import Environment
from snake_agents.language.saved_replies import SavedReplies, one_for_each
from snake_agents.playing.seeds import seeded, with_luck_checked
from snake_agents.playing.text_env import TextEnv
from snake_agents.policies.kinds import BatchPolicy, Policy
from snake_agents.support.printable import printable
from snake_env.core import Ending, Recording, inspection

PROMPTS_AT_ONCE, LONGEST_CAUSE = 64, 300


class Conversations(NamedTuple):
    recordings: list[Recording]
    invalid_share: float
    warnings: list[str]


class Conversation:
    """One episode, from its reset."""

    def __init__(self, env: Any, seed: int) -> None:
        self._env, self._game = env, env.unwrapped
        self.replies = self.invalid = 0
        self.recording: Recording | None = None
        inspection.start_tape(self._game)
        self.prompt, _ = env.reset(seed=seed)
        inspection.lock_tape(self._game)

    def reply(self, text: str) -> None:
        self.prompt, _, terminated, truncated, info = self._env.step(text)
        self.replies, self.invalid = self.replies + 1, self.invalid + info["invalid_reply"]
        if terminated or truncated:
            (final,), _ = inspection.tape_states(self._game)
            (taped,) = inspection.stop_tape(self._game)
            self.recording = taped._replace(final=final, is_forfeit=info["ending"] == Ending.INVALID_REPLIES)


def is_in_words(environment: Environment) -> bool:
    if TextEnv.__name__ in environment.inner_wrappers:
        raise ValueError("give a single TextEnv, not a vector of them; batched=True then plays many episodes at once")
    return any(isinstance(layer, TextEnv) for layer in environment.layers)


def replies_to(policy: Policy, prompts: list[str], paid: SavedReplies) -> list[str]:
    if isinstance(policy, BatchPolicy):
        replies = one_for_each(prompts, policy.ask(prompts))
    else:
        replies = [policy.ask(prompt) for prompt in prompts]
    for prompt, reply in zip(prompts, replies, strict=True):
        paid.add(prompt, reply)
    return replies


def prompts_at_once(policy: Policy) -> int:
    return PROMPTS_AT_ONCE if isinstance(policy, BatchPolicy) else 1


def stopped_by(error: BaseException, done: int, wanted: int, what: str, paid: SavedReplies) -> str:
    """The warning for work that an error or Ctrl-C cut short. With nothing to show, the error is raised."""
    how_to_go_on = _saved(paid) if paid else ""
    if not done:
        if how_to_go_on:
            error.add_note(how_to_go_on)
        raise error
    cause = printable(textwrap.shorten(repr(error), LONGEST_CAUSE))
    warning = f"Only the first {done:,} of {wanted:,} {what} count, since the next was stopped by {cause}."
    warnings.warn(f"{warning} {how_to_go_on}", stacklevel=2)
    return warning


def _saved(paid: SavedReplies) -> str:
    try:
        path = paid.save()
    except OSError as error:
        return f"The replies could not be saved: {error}"
    return (
        f"All {len(paid):,} replies so far are saved. To go on without asking for them again, repeat the call with "
        f"snake_agents.TextEnv.resume(chat, {path!r}) in place of chat."
    )


def record_conversations(policy: Policy, seeds: Sequence[int], tick: Callable[..., None]) -> Conversations:
    """After an error, only whole rounds count, since in the last one the short episodes ended first."""
    environment, at_once, cautions = policy.environment, prompts_at_once(policy), []
    envs = [environment.env, *(copy.deepcopy(environment.env) for _ in range(min(at_once, len(seeds)) - 1))]
    episodes: list[Conversation] = []
    paid, done = SavedReplies(), 0
    try:
        with seeded(seeds[0], policy.agent, *environment.layers):
            for first in range(0, len(seeds), at_once):
                for env, seed in zip(envs, seeds[first : first + at_once], strict=False):
                    episodes.append(Conversation(env, seed))
                while playing := [each for each in episodes[first:] if each.recording is None]:
                    prompts = [each.prompt for each in playing]
                    for each, reply in zip(playing, replies_to(policy, prompts, paid), strict=True):
                        each.reply(reply)
                    tick(len(episodes) - len(playing))
                done = len(episodes)
    except (Exception, KeyboardInterrupt) as error:
        episodes = episodes[:done]
        cautions.append(stopped_by(error, done, len(seeds), "episodes", paid))
    finally:
        environment.visit(inspection.stop_tape)
    recordings = [each.recording for each in episodes if each.recording is not None]
    invalid_share = sum(each.invalid for each in episodes) / sum(each.replies for each in episodes)
    return Conversations(
        with_luck_checked(environment.spec, recordings, seeds[: len(episodes)]), invalid_share, cautions
    )
