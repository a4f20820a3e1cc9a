"""What `snake-env solve snake` says: the optimum, or how the best policy for some rewards plays."""

import math
from collections.abc import Callable
from typing import Any

from snake_agents.games.blunders import is_best
from snake_agents.games.oracle import score_of
from snake_agents.games.part import Fields
from snake_agents.games.snake.exact import exact_solution
from snake_agents.games.solver import SolveOptions, Solver
from snake_agents.games.spec import GameSpec
from snake_agents.support.progress import progress_bars
from snake_env.core import real
from snake_env.snake import SnakeBatch, solve_snake

TIE = 1e-9
"""Actions whose values are this close to the best are played evenly."""
REWARDS = ("food_reward", "death_reward", "win_reward", "step_reward")
RULES = ("width", "height", "wrap", "walls", "start", "start_length", "tail")
"""The arguments that `solve_snake` takes."""
SETTINGS = (*RULES, "food", "actions", *REWARDS)
NOTICEABLE = 1e-9
"""Less than this may be rounding."""


class SnakeSolver(Solver):
    @classmethod
    def solve(cls, game: type[GameSpec], kwargs: Fields, options: SolveOptions, say: Callable[[str], None]) -> Fields:
        spec = game(kwargs)
        _check_all_used(kwargs, options)
        if options.discount is not None:
            return solve_for_rewards(spec.describe(), spec.sample, options.discount, say)
        board = {key: spec.kwargs[key] for key in RULES if key in spec.kwargs}
        with progress_bars(True) as bar:
            moves = solve_snake(**board, large=options.large, progress=bar("solving")).expected_moves
        if moves == math.inf:
            say(f"{spec.describe()}: no policy always wins")
            return {**board, "expected_moves": None}
        say(f"{spec.describe()}: optimal play fills the board in {moves:.6f} moves on average")
        return {**board, "expected_moves": moves}


def _check_all_used(kwargs: Fields, options: SolveOptions) -> None:
    for name in ("out", "within", "seed"):
        if getattr(options, name) is not None:
            raise ValueError(f"--{name} is for a ladders board, and has no effect on solve snake; leave it out")
    if options.large and options.discount is not None:
        raise ValueError("--large has no effect with --discount; leave one of them out")
    for key in kwargs:
        if key not in SETTINGS:
            raise ValueError(
                f"--env {key} has no effect here, since the best policy sees the whole position "
                "and has no limit on patience; leave it out"
            )
        if options.discount is None and key not in RULES:
            raise ValueError(
                f"solve snake takes --env {key} only with --discount. Leave it out to get the fewest moves to a sure "
                "win, with random food and all four moves"
            )


def solve_for_rewards(title: str, batch: SnakeBatch, discount: float, say: Callable[[str], None]) -> dict[str, Any]:
    discount = real("--discount", discount, 0, 1)
    model = batch.exact_model()
    values, action_values = model.optimal_values(discount)
    best = is_best(-action_values, TIE)
    win_chance, endless_chance, moves = model.prospects(best / best.sum(axis=1, keepdims=True))
    if endless_chance < NOTICEABLE:
        endless_chance = 0.0
    starts = model.start > 0
    value = float(model.start[starts] @ values[starts])

    solution = exact_solution(batch)
    optimum = solution.expected_moves if solution else None
    score = None
    if moves is None:
        score = 0.0
    elif optimum:
        score = float(score_of(win_chance, optimum, moves))

    rewards = ", ".join(f"{name}={batch.kwargs[name]:g}" for name in REWARDS)
    say(f"{title}, {batch.kwargs['actions']} actions, discount {discount}")
    say(f"Rewards: {rewards}")
    say("The best policy for these rewards, which sees the whole position and has no limit on patience:")
    say(f"  value at the start   {value:.6f}" + ("" if math.isfinite(value) else ": use a discount below 1"))
    say(f"  win probability      {win_chance:.2%}")
    if endless_chance:
        say(f"  circles for ever     {endless_chance:.2%} of episodes, which are not won")
    if moves is not None:
        say(f"  moves a win          {moves:,.2f}")
    say("  score                " + ("none, since this game has no exact oracle" if score is None else f"{score:.3f}"))
    if optimum:
        say(f"The oracle always wins, in {optimum:.2f} moves on average. It scores 1.")
    if score is not None and score > 1 + NOTICEABLE:
        say("A score above 1 comes from small risks that save moves, which the oracle never takes.")
    return {
        **{key: batch.kwargs[key] for key in SETTINGS if key in batch.kwargs},
        "discount": discount,
        "value": value if math.isfinite(value) else None,
        "win_chance": win_chance,
        "endless_chance": endless_chance,
        "moves_to_win": moves,
        "score": score,
        "expected_moves": optimum,
    }
