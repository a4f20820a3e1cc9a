"""What each wrong choice means, and the mistakes that usually cause it."""

from typing import NamedTuple

NO_RESET, NO_LEARNING, PAST_THE_END, SHORT_SIGHTED = "no-reset", "no-learning", "past-the-end", "short-sighted"
WRONG_BACKUP, WRONG_VALUES, TIME_LIMIT = "wrong-backup", "wrong-values", "time-limit"
BLIND_SPOT, RESET_LEAK, CRASH = "blind-spot", "reset-leak", "crash"
EXPLAINS = {
    NO_RESET: {TIME_LIMIT, RESET_LEAK},
    NO_LEARNING: {PAST_THE_END, SHORT_SIGHTED, WRONG_BACKUP, WRONG_VALUES, BLIND_SPOT, TIME_LIMIT, RESET_LEAK},
    PAST_THE_END: {SHORT_SIGHTED, WRONG_BACKUP, WRONG_VALUES, BLIND_SPOT, TIME_LIMIT, RESET_LEAK},
    SHORT_SIGHTED: {WRONG_BACKUP, WRONG_VALUES, BLIND_SPOT, TIME_LIMIT, RESET_LEAK},
    WRONG_BACKUP: {WRONG_VALUES, BLIND_SPOT, RESET_LEAK},
    WRONG_VALUES: {TIME_LIMIT, RESET_LEAK},
    BLIND_SPOT: set(),
    TIME_LIMIT: {RESET_LEAK},
}
"""A learner with one of these faults fails the puzzles of those others too, with no further bug."""
KINDS = (*EXPLAINS, RESET_LEAK, CRASH)
"""The most basic first."""
IN_Q, IN_GRADIENT = "In Q-learning or DQN:", "In a policy gradient, such as PPO:"
IN_TARGETS = "With a target network, as in DQN or SAC:"
"""A script does not say what kind of learner it is, so a cause that not all can have says which can."""


class Fault(NamedTuple):
    kind: str
    summary: str
    right: str
    wrong: str
    causes: tuple[str, ...]
    harmless: str | None = None
    """Where this finding does no harm."""
    shows_late: bool = False
    """Whether a learner with this fault chooses rightly until it has learned the values."""
    blinds: bool = False
    """Whether it may leave a learner with no reason to prefer either option."""


RIGHT_SUM = "It must be A[t] = delta[t] + gamma * lambda * (1 - (terminated or truncated)) * A[t + 1]."
SUMS_FORWARDS = f"{IN_GRADIENT} the sum of returns or advantages runs forwards in time. {RIGHT_SUM}"
FIRST_PUZZLE, CRITIC_PUZZLE, LIMIT_PUZZLE = "Reward", "Delay", "Limit"
FAULTS = {
    FIRST_PUZZLE: Fault(
        NO_LEARNING,
        "The learner does not prefer a larger reward that is paid at once.",
        "get 0.5",
        "get -0.5",
        (
            "A reward is paired with the wrong step. Store the observation from before env.step(), with the action "
            "chosen in it and the reward that followed.",
            "The loss has the wrong sign or shape. Its terms must all have the shape (N,), and not one of them (N, 1).",
            "The weights do not change as they should: check zero_grad(), backward() and step(), what the optimizer "
            "was given, any stray detach(), and that the learner explores.",
            f"{IN_GRADIENT} the learning rate is so high that the policy collapses to one action at once.",
            "The script builds its observation from the game's insides, such as env.snake, which stand still here.",
        ),
        harmless="if your script ignores the environment's reward on purpose, and works out one of its own",
        blinds=True,
    ),
    # It comes second, since a crash at a time limit, or a missing reset, shows in its first few steps.
    LIMIT_PUZZLE: Fault(
        TIME_LIMIT,
        "The learner gives no value to the state in which a time limit cut an episode off.",
        "get -0.25 and be truncated in a state that is worth 1.25",
        "get 0.25 and terminate",
        (
            "Truncation is taken for termination, as in done = terminated or truncated. The target must be "
            "r + gamma * (1 - terminated) * V(last observation).",
            f"{IN_GRADIENT} the critic learns nothing, as when its loss sets the shape (N, 1) against (N,). To have "
            "it checked, return an agent with a method value(observation) from a train function.",
        ),
        harmless="if your episodes never reach a time limit. REINFORCE has no values, and so cannot avoid it",
    ),
    CRITIC_PUZZLE: Fault(
        SHORT_SIGHTED,
        "The learner does not wait for a larger reward that comes later.",
        "get -0.25 now and 0.75 two steps later",
        "get 0.25 now and -0.75 two steps later",
        (
            "The future counts for too little. Check that gamma is 0.9 or more, and that the target is "
            "r + gamma * (1 - terminated) * V(next), with the next observation and not this one.",
            f"{IN_TARGETS} it is updated far too seldom, or never. Each update carries a reward back by one step.",
            "The done flags are inverted, or a step early.",
            SUMS_FORWARDS,
        ),
    ),
    "Ending": Fault(
        PAST_THE_END,
        "The learner counts reward from after the end of an episode.",
        "terminate with 0.25",
        "terminate with -0.25, with a last observation that is worth 1 elsewhere, and before a lucky next episode",
        (
            "The target bootstraps past termination. It must be r + gamma * (1 - terminated) * V(next).",
            f"{IN_GRADIENT} the sum of returns or advantages runs on into the next episode. {RIGHT_SUM}",
            "The flags are off by one. done[t] must be the flag that came back from the step that took action[t].",
        ),
        harmless="in a table whose rows for the last states stay 0, as they do where no step ever begins in one",
        shows_late=True,
    ),
    "BestNext": Fault(
        WRONG_BACKUP,
        "The learner does not value a state by its best action.",
        "get -0.2 and go to a state whose actions pay 1.5 and -1.5",
        "get 0 and go to a state that pays 0.2",
        (
            f"{IN_Q} the target has a mean, a min or an argmax where it needs the max, or the max runs along the "
            "wrong axis. Take Q(next).max(dim=1).values.",
            "With a critic of actions, as in DQN or SAC: the next state is valued by the action just played.",
            f"{IN_GRADIENT} later rewards do not reach the advantage. {RIGHT_SUM}",
        ),
        harmless="in SARSA or a policy gradient that is meant to go on exploring much of the time",
    ),
    "Surprise": Fault(
        WRONG_BACKUP,
        "The learner values a state by what happened before it, and not by what follows.",
        "get 0.25 and go to a state that is worth 0",
        "get -0.25 and go to another that is worth 0, which other episodes reach by a run of luck",
        (
            SUMS_FORWARDS,
            "The gradient flows into the target. Work out r + gamma * V(next) under no_grad(), or detach() it.",
        ),
        shows_late=True,
    ),
    "Reset": Fault(
        RESET_LEAK,
        "The learner learns from the jump to the next episode's first observation, as if that were a step.",
        "get 0.25 and be truncated in a state that is worth 0, before an unlucky next episode",
        "get -0.25 and be truncated in another that is worth 0, before a lucky next episode",
        (
            "The step that only resets an environment is stored as a transition. In Gymnasium's vector "
            "environments, the step after an episode's end ignores its action, so leave it out.",
            "After a time limit, the next episode's first observation is stored as the successor. Where a vector "
            'environment resets in the same step, use info["final_obs"], or in SB3 info["terminal_observation"].',
            f"{IN_GRADIENT} the sum of advantages runs on across a time limit. {RIGHT_SUM}",
        ),
        shows_late=True,
    ),
    "Debt": Fault(
        BLIND_SPOT,
        "The learner learns elsewhere, but not in an episode's first step, where all values are negative.",
        "get 0 now and -1 at the end",
        "get 0.5 now, -1.5 a step later and -1 at the end",
        (
            f"{IN_Q} the search for the best action, or for its value, starts from 0. Start from -inf, or use argmax.",
            "The values cannot be negative, as when a network ends in a ReLU or a sigmoid.",
            f"{IN_GRADIENT} the advantages are one step late. advantages[t] must begin with the reward of action[t].",
        ),
        shows_late=True,
        blinds=True,
    ),
}

CRITIC_PAIRS = {("rich", "poor"): "now", ("nearly rich", "nearly poor"): "a step later"}
"""The same play follows both states of a pair, so their values differ by the same amount under every policy."""
CRITIC_SUMMARY = "The learner plays well, but its critic's values are wrong."
CRITIC_CAUSES = (
    f"{IN_GRADIENT} the critic has the wrong target. It must be the return, advantages + values, worked out before "
    "the advantages are normalised, and not the critic's own output.",
    "The loss sets the shape (N, 1) against (N,), so every value is drawn to the mean. Squeeze the critic's output.",
    "The optimizer lacks the critic's weights, or its loss has no weight. (If you scale rewards, value() must "
    "scale back.)",
)
CRASH_AT_LIMIT = (
    'Code for time limits often reads info["final_observation"], which Gymnasium 1.0 removed. By default a vector '
    "environment now returns the last observation itself, and resets in the next step. With "
    'autoreset_mode="SameStep" it is in info["final_obs"].'
)
NO_EXPLORING_CAUSES = (
    f"{IN_Q} epsilon is 0, or falls to 0 at once, or the random action is never the one that is played.",
    f"{IN_GRADIENT} training takes the likeliest action, where it must sample one.",
)
NO_RESET_CAUSES = (
    "The loop looks at only one of the two flags, as in: obs, reward, done, _, info = env.step(action). "
    "Stop at terminated or truncated, and call env.reset().",
    "The loop runs for a fixed number of steps, and looks at neither.",
)
NO_RESET_HARMLESS = "if your loop stops by itself no later than your own environment would"
