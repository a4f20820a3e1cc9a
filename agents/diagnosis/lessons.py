"""What each wrong choice means, and the mistakes that usually cause it."""

from typing import NamedTuple

NO_LEARNING, PAST_THE_END, SHORT_SIGHTED = "no-learning", "past-the-end", "short-sighted"
WRONG_BACKUP, WRONG_VALUES, TIME_LIMIT = "wrong-backup", "wrong-values", "time-limit"
RESET_LEAK, CRASH = "reset-leak", "crash"
KINDS = (NO_LEARNING, PAST_THE_END, SHORT_SIGHTED, WRONG_BACKUP, WRONG_VALUES, TIME_LIMIT, RESET_LEAK, CRASH)
"""The most basic first."""
EXPLAINS = {
    NO_LEARNING: {PAST_THE_END, SHORT_SIGHTED, WRONG_BACKUP, WRONG_VALUES, TIME_LIMIT, RESET_LEAK},
    PAST_THE_END: {SHORT_SIGHTED, WRONG_BACKUP, WRONG_VALUES, TIME_LIMIT, RESET_LEAK},
    SHORT_SIGHTED: {WRONG_BACKUP, WRONG_VALUES, TIME_LIMIT, RESET_LEAK},
    WRONG_BACKUP: {WRONG_VALUES, RESET_LEAK},
    WRONG_VALUES: {TIME_LIMIT, RESET_LEAK},
    TIME_LIMIT: {RESET_LEAK},
}
"""A learner with one of these faults fails the puzzles of those others too, with no further bug."""


class Lesson(NamedTuple):
    kind: str
    summary: str
    options: tuple[str, str, str]
    """What the puzzle offers, the right one first."""
    causes: tuple[str, ...]


LESSONS = {
    "Reward": Lesson(
        NO_LEARNING,
        "It does not prefer a larger reward that is paid at once.",
        ("end the game for 1", "end it for 0.4", "end it for 0"),
        (
            "A reward is paired with the wrong step. Store the observation from before env.step(), with the action "
            "chosen in it and the reward that followed.",
            "The loss has the wrong sign or shape. Minimise -(log_prob * advantage), or (Q(s, a) - target)**2, "
            "with both terms of the shape (N,), and not one of them (N, 1).",
            "The weights do not change as they should: check zero_grad(), backward() and step(), what the optimizer "
            "was given, any stray detach(), and that the learner explores.",
        ),
    ),
    "Ending": Lesson(
        PAST_THE_END,
        "It counts reward from after the end of a game.",
        (
            "end the game for 0.4",
            "end it for 0, with a last observation that is worth 1 in other games",
            "end it for 0, before a lucky next game",
        ),
        (
            "The target goes on past an ending. It must be r + gamma * (1 - terminated) * V(next).",
            "The sum of returns or advantages is not started afresh. It must be "
            "A[t] = delta[t] + gamma * lambda * (1 - done[t]) * A[t + 1].",
            "The flags are off by one. done[t] must be the flag that came back from the step that took action[t].",
        ),
    ),
    "Delay": Lesson(
        SHORT_SIGHTED,
        "It does not wait for a larger reward that comes later.",
        ("wait two moves for 1", "take 0.4 now", "take 0 now"),
        (
            "The future counts for too little. Check that gamma is 0.9 or more, and that the target is "
            "r + gamma * (1 - terminated) * V(next), with the next observation and not this one.",
            "The target network is never updated, or far too seldom. Each update carries a reward back by one move.",
            "The done flags are inverted or a step early, or the returns are summed in the wrong direction. "
            "Go from the last step to the first: G[t] = r[t] + gamma * (1 - done[t]) * G[t + 1].",
        ),
    ),
    "BestNext": Lesson(
        WRONG_BACKUP,
        "It does not value a state by its best action.",
        ("go to a state whose actions pay 1, -0.5 and -0.5", "take 0.3 now", "take 0 now"),
        (
            "The target has a mean, a sum or a min where it needs the max: r + gamma * max over a of Q(next, a).",
            "The max runs along the wrong axis, or argmax stands in its place. Take Q(next).max(dim=1).values.",
            "The next state is valued by the wrong action, such as the one just played. (SARSA does this "
            "with no bug if it goes on exploring most of the time.)",
        ),
    ),
    "Surprise": Lesson(
        WRONG_BACKUP,
        "It values a state by what happened before it, and not by what follows.",
        (
            "take 0.3 now",
            "go to a state worth 0, which other games reach by a lucky gain",
            "go to a state worth 0, which other games reach by an unlucky loss",
        ),
        (
            "The advantages are summed forwards in time. Go from the last step to the first: "
            "A[t] = delta[t] + gamma * lambda * (1 - done[t]) * A[t + 1].",
            "The gradient flows into the target. Work out r + gamma * V(next) under no_grad(), or detach() it.",
        ),
    ),
    "Limit": Lesson(
        TIME_LIMIT,
        "It gives no value to the state in which a game was cut off. That is no bug in a method that learns no "
        "values, such as REINFORCE, which cannot know what would have followed.",
        ("be cut off by a time limit in a state worth 1", "end the game for 0.4", "end it for 0"),
        (
            "A time limit is taken for an ending, as in done = terminated or truncated. The target must be "
            "r + gamma * (1 - terminated) * V(last observation). Only the sum of advantages stops at both.",
            "The critic learns nothing, so it has no value to give. Return an agent with value(observation), "
            "and it is checked.",
        ),
    ),
    "Reset": Lesson(
        RESET_LEAK,
        "It learns from the jump to the next game's first observation, as if that were a move.",
        (
            "be cut off in a state worth 1, before a bad next game",
            "end the game for 0.4",
            "be cut off in a state worth 0, before a lucky next game",
        ),
        (
            "The step that only resets a game is learned from. In Gymnasium's batches, the step after an ending "
            "ignores its action, so leave it out.",
            "After a time limit, the next game's first observation is stored as the successor. Where a batch resets "
            'in the same step, use info["final_obs"], or in SB3 info["terminal_observation"].',
            "The sum of advantages runs on across a time limit. It must be "
            "A[t] = delta[t] + gamma * lambda * (1 - (terminated or truncated)) * A[t + 1].",
        ),
    ),
}

CRITIC_PUZZLE = "Delay"
CRITIC_STATES = {"rich": "pays 1 and ends", "far": "pays 1 a move later", "poor": "pays -1 and ends"}
CRITIC_SUMMARY = "It plays well, but its critic's values are wrong."
CRITIC_CAUSES = (
    "The critic has the wrong target. It must be the return, advantages + values, worked out before the advantages "
    "are normalised, and not the critic's own output.",
    "The loss sets the shape (N, 1) against (N,), so every value is drawn to the mean. Squeeze the critic's output.",
    "The optimizer lacks the critic's weights, or its loss has no weight. (If you scale rewards, value() must "
    "scale back.)",
)
CRASH_AT_LIMIT = (
    'Code for time limits often reads info["final_observation"], which Gymnasium 1.0 removed. By default a batch now '
    'returns the last observation itself, and resets in the next step. With autoreset_mode="SameStep" it is in '
    'info["final_obs"].'
)
