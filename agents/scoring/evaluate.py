"""`evaluate`: plays an agent, and sets it beside the oracle and the baselines on the same episodes."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from pydantic import TypeAdapter

from snake_agents.games.environment import Environment
from snake_agents.games.figures import CurvePoint
from snake_agents.policies.loading import policy_for
from snake_agents.scoring.card import Scorecard
from snake_agents.scoring.making import Terms, card_of
from snake_agents.support.formats import explained
from snake_env.core import brief, flag


def evaluate(
    agent: Any,
    env: Any,
    episodes: int | None = None,
    seed: int = 0,
    *,
    deterministic: bool = True,
    progress: bool | None = None,
    batched: bool = False,
    baselines: Iterable[str] | None = None,
    discount: float | None = None,
    curve: Sequence[Mapping[str, Any]] | None = None,
) -> Scorecard:
    """Score `agent` against the oracle of `env`.

    Args:
        agent: Anything that `load` takes or returns, an SB3 model, a function from one observation
            to an action, or a policy table or Q table, which is scored exactly. In a `TextEnv`, a function from a
            prompt to a reply. As in the shell, "mine.py:policy" names an object in your code, which is then run.
        env: An Env, a VectorEnv or an SB3 VecEnv, with any wrappers that the agent needs. Where the game has luck,
            one that makes episodes repeat, as by fixing the seed, is refused.
        episodes: How many to play: 1,000 unless given, or 10 in a `TextEnv`. There, an error or Ctrl-C gives the card
            of the episodes before the first unfinished one, with a warning. If there are none, it is raised.
        seed: Which episodes. The same seed gives every agent the same ones.
        deterministic: False lets a model sample its actions.
        progress: True shows progress bars at once, and False never. Otherwise a terminal or a notebook shows them
            after two seconds.
        batched: True gives a function a row for each episode, for which it returns a NumPy, PyTorch or JAX array of
            actions. Those of finished episodes do not count. A single `env` is replaced by a vector
            environment of up to 1,024, so the function must not read it. One with your own wrappers is played a
            row at a time.
            A vector environment is played as it is: pass one to use wrappers at full speed, or to read its masks.
            In a `TextEnv` it gets a list of up to 64 prompts, and returns a list of replies.
        baselines: The names of the rows to show, in place of the usual ones. [] shows none. The oracle still plays
            what the score and the pace need.
        discount: For a Q table: the discount of the Q* that its error is against, or else 1. The score stays.
        curve: A learning curve for the card to carry, such as an `OracleCallback`'s `curve`. It is a list of dicts,
            each with "steps", "score", "win_rate", "mean_moves", "oracle_version" and, in Snake, "mean_food".
            `{"steps": steps, **card.records()[0]}` makes one from a card.

    Returns:
        A `Scorecard`. If no right one can be given, ValueError says why.
    """
    environment, checked_curve = Environment(env), None if curve is None else _checked_curve(curve)
    terms = Terms(episodes, seed, flag("deterministic", deterministic), baselines, discount, checked_curve, progress)
    policy = policy_for(agent, batched=flag("batched", batched))
    policy.enter(environment)
    return card_of(policy, terms)


def _checked_curve(curve: Any) -> list[CurvePoint]:
    if not isinstance(curve, Sequence):
        raise TypeError(f"curve is a list of points, as in curve=callback.curve, not {brief(curve)}")
    with explained("curve"):
        return TypeAdapter(list[CurvePoint]).validate_python(curve)
