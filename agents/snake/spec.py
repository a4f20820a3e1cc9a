"""What Snake supplies."""

import math
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from importlib import resources
from typing import Any, ClassVar

import numpy as np

from snake_agents.oracles.oracle import NOBODY, Expert, Oracle, ResultsOf
from snake_agents.oracles.regret import Judge
from snake_agents.oracles.replay import Results
from snake_agents.players.player import FIRST
from snake_agents.runs.recipe import Tuning
from snake_agents.snake import baselines, diagnosis, recipes
from snake_agents.snake.advice import advice
from snake_agents.snake.ahead import compiling_planner
from snake_agents.snake.controls import Steering
from snake_agents.snake.exact import exact_policy, exact_solution
from snake_agents.snake.planner.planner import MAX_CELLS, VERSION
from snake_agents.snake.solving import solve_for_rewards
from snake_agents.snake.walls import has_loose_walls
from snake_agents.spec import GameSpec, Learner, Prior, SolveOptions, short_hash
from snake_agents.support.progress import progress_bars
from snake_env.core import SELF, WALL, Recording
from snake_env.snake import WINDOW_FILL, SnakeBatch, cycle_of, is_solved, solve_snake

DIRECTIONS = ("up", "right", "down", "left")
OPTIMAL, PLANNER = Expert("optimal"), Expert("planner", VERSION, exact=False)
SMALL_CELLS = 144
"""Up to this size, every baseline plays every game."""
STREETLESS_WORK = 5
"""How much harder the planner looks on a wrapped board with two odd sides."""
BOARD = ("width", "height", "wrap", "walls", "wall_share")
"""The arguments that shape the board."""
STREET_ACTIONS = ("streets", "two-way")


class SnakeSpec(GameSpec):
    name = "snake"
    batch_class: ClassVar[type[SnakeBatch]] = SnakeBatch
    interface = ("observation", "actions", "window", "food_reward", "death_reward", "win_reward", "step_reward")
    kin = ("snake", "snake-maze")
    sample: SnakeBatch

    baselines = {
        "random": baselines.Wandering,
        "bfs": baselines.ShortestPath,
        "cycle": baselines.FixedCycle,
        "planner": baselines.Planning,
        "optimal": baselines.Optimal,
    }
    caches_baselines = True
    tolerance = 1e-4  # The exact table is in single precision.
    counts_food = True
    controls = Steering
    outcomes = {
        **GameSpec.outcomes,
        "win": "it filled the board",
        "wall": "it hit the wall",
        "self": "it ran into itself",
        "starved": "it went too long without food",
        "avoidable": "it crashed, though another of its moves would not have",
        "trapped": "it was shut in, so every move crashed and the mistake came earlier",
    }
    named_recipes = recipes.NAMED

    def oracle(self, games: int, results_of: ResultsOf) -> Oracle:
        if solution := exact_solution(self.sample):
            return Oracle.expecting(OPTIMAL, solution.expected_moves, games)
        return Oracle.unknown(games) if has_loose_walls(self.sample) else Oracle.playing(PLANNER, results_of)

    def expert(self) -> Expert:
        if exact_policy(self.sample) is not None:
            return OPTIMAL
        return NOBODY if has_loose_walls(self.sample) else PLANNER

    def why_no_expert(self) -> str:
        sample = self.sample
        if self.kwargs.get("food") is not None:
            exactly = "the exact solver takes no list of food"
        elif not is_solved(sample.width, sample.height, sample.wrap, self.kwargs.get("walls")):
            exactly = f"{sample.open_cells:,} open cells are too many for the exact solver"
        elif exact_solution(sample) is None:
            return "the exact solver finds that no policy always wins between these walls"
        else:
            exactly = f'no exact policy that always wins is at hand for actions="{self.kwargs["actions"]}"'
        return f"the planner needs even sides and walls that are whole 2 x 2 blocks, and {exactly}"

    def check_scorable(self) -> None:
        if self.sample.cells > MAX_CELLS:
            raise ValueError(f"{self.describe()} has no oracle: the limit is {MAX_CELLS:,} cells")

    def getting_ready(self) -> AbstractContextManager[None]:
        return nullcontext() if has_loose_walls(self.sample) else compiling_planner()

    def rows(self) -> list[str]:
        cycle = cycle_of(self.sample.width, self.sample.height, self.sample.wrap)
        can_plan = not has_loose_walls(self.sample)
        can_play = {
            "cycle": can_plan and len(cycle.order) > 0,
            "planner": can_plan,
            "optimal": self.plain.expert().exact,
        }
        return [name for name in self.baselines if can_play.get(name, True)]

    @property
    def most_meals(self) -> int:
        return self.sample.winning_length - 1

    def meal_work(self, name: str) -> float:
        cells = self.sample.open_cells
        if cells <= SMALL_CELLS:
            return 0.0
        is_streetless = self.sample.wrap and cells % 2 == 1
        planning = cells * (STREETLESS_WORK if is_streetless else 1)
        return {"random": 0.25, "bfs": cells / 60, "cycle": cells / 500}.get(name, planning)

    def causes(self, results: Results, last_masks: np.ndarray) -> dict[str, np.ndarray]:
        return diagnosis.causes(results, last_masks)

    def advice(self, card: dict[str, Any], learner: Learner) -> Iterable[str]:
        return advice(self, card, learner, self._has_streets())

    def _has_streets(self) -> bool:
        """Whether a snake that keeps to the streets can always fill the board."""
        return self.sample.width % 2 == 0 and self.sample.height % 2 == 0 and not has_loose_walls(self.sample)

    def turning_point(self, recording: Recording, number: int, judge: Judge | None) -> list[dict[str, Any]]:
        return diagnosis.turning_point(self, recording, number, judge)

    @classmethod
    def solve(cls, kwargs: dict[str, Any], options: SolveOptions, say: Callable[[str], None]) -> dict[str, Any]:
        if options.discount is not None:
            if options.out or options.large:
                raise ValueError("solve snake --discount takes only --size, --wrap, --walls, --env and --json")
            spec = cls(kwargs)
            return solve_for_rewards(spec.describe(), spec.sample, options.discount, say)
        if options.out or kwargs.keys() - {"width", "height", "wrap", "walls"}:
            raise ValueError(
                "solve snake takes only --size, --wrap, --walls, --large and --json, and with --discount also --env"
            )
        spec = cls(kwargs)
        board = {key: spec.kwargs[key] for key in BOARD if key in spec.kwargs}
        with progress_bars(True) as bar:
            moves = solve_snake(**board, large=options.large, progress=bar("solving")).expected_moves
        if moves == math.inf:
            say(f"{spec.describe()}: no policy always wins")
            return {**board, "expected_moves": None}
        say(f"{spec.describe()}: optimal play fills the board in {moves:.6f} moves on average")
        return {**board, "expected_moves": moves}

    def describe(self) -> str:
        words = f"{self.name} {self.sample.width}x{self.sample.height}" + (", wrapped" if self.sample.wrap else "")
        if walls := self.kwargs.get("walls"):
            count = self.sample.cells - self.sample.open_cells
            words += f", {count:,} {'wall' if count == 1 else 'walls'} (map {short_hash(''.join(walls))})"
        if food := self.kwargs.get("food"):
            words += f", {len(food):,} listed food (list {short_hash(str(food))})"
        return words

    def position(self, batch: SnakeBatch) -> dict[str, Any]:
        body, food, heading = batch.position(0)
        return {"body": [list(cell) for cell in body], "food": food and list(food), "heading": heading}

    def position_numbers(self, batch: SnakeBatch, slots: np.ndarray) -> np.ndarray:
        snakes = batch.snakes(slots)
        return np.column_stack([snakes.foods, snakes.lengths, snakes.bodies])

    def place(self, position: dict[str, Any]) -> str:
        return f"length {len(position.get('body', ()))}"

    def moves_of(self, batch: SnakeBatch, slots: np.ndarray) -> np.ndarray:
        return batch.directions()[slots]

    def move_name(self, move: int) -> str:
        return DIRECTIONS[move]

    def _crashes(self, blunder: dict[str, Any]) -> bool:
        batch = self.plain.batch(1)
        batch.restart(np.ones(1, np.bool_), {0: batch.start_from(blunder["position"])})
        return not baselines.free_directions(batch, FIRST)[0, DIRECTIONS.index(blunder["played"])]

    def verdict(self, blunder: dict[str, Any]) -> str:
        if not blunder.get("exact"):
            return diagnosis.verdict(blunder)
        if blunder["cost"] is None and self._crashes(blunder):
            return f"going {blunder['played']} was a crash; best was to go {blunder['best']}"
        # A bare "right" would read as praise.
        return super().verdict({**blunder, "played": f"going {blunder['played']}", "best": f"to go {blunder['best']}"})

    def how_to_get_regret(self) -> str | None:
        if (solution := exact_solution(self.sample)) is None or solution.has_policy:
            return None
        return (
            "For the exact regret of every move, run `snake-env solve snake --size 6x6 --large` once "
            "(a few minutes, and 6 GB of memory), and score again."
        )

    def replay_script(self) -> str:
        return resources.files(__package__).joinpath("replay.js").read_text("utf-8")

    def replay_data(
        self, batch: SnakeBatch, records: np.ndarray, blunders: list[dict[str, Any]], last_move: int | None
    ) -> dict[str, Any]:
        frames = np.column_stack([records["head"], records["points"] + 1, records["food"], records["heading"]]).tolist()
        return self._drawing(batch, frames, blunders, last_move if records[-1].ending in (WALL, SELF) else None)

    def position_data(self, batch: SnakeBatch, blunder: dict[str, Any]) -> dict[str, Any]:
        position, width = blunder["position"], self.sample.width
        food = position["food"][0] * width + position["food"][1] if position["food"] else -1
        cells = [row * width + column for row, column in reversed(position["body"])]
        frames = [[cell, len(cells), food, position["heading"]] for cell in cells]
        return self._drawing(batch, frames, [blunder], None)

    def _drawing(
        self, batch: SnakeBatch, frames: list[list[int]], blunders: list[dict[str, Any]], crash: int | None
    ) -> dict[str, Any]:
        """A frame is (head, length, food, heading), and the body is the last so many heads. `crash` is a direction."""
        return {
            "width": self.sample.width,
            "height": self.sample.height,
            "wrap": self.sample.wrap,
            "walls": np.flatnonzero(batch.walls_of(FIRST)).tolist(),
            "crash": crash,
            "frames": frames,
            "marks": [
                {key: each[key] and DIRECTIONS.index(each[key]) for key in ("played", "best")} for each in blunders
            ],
        }

    def tuned(self, algorithm: str | None) -> Tuning:
        return recipes.tuned(self.sample.open_cells, max(self.sample.width, self.sample.height), self._has_streets())

    def street_prior(self) -> Prior | None:
        """The last two of the two-way actions go against the streets, which is riskier as the board fills."""
        has_prior = (self.kwargs["observation"], self.kwargs["actions"]) == ("window", "two-way")
        return Prior(slice(2, None), WINDOW_FILL) if has_prior else None

    def rules_with(self, changes: dict[str, Any]) -> dict[str, Any]:
        """A new map sets the size, a new size leaves the old map behind, and a new board has its own patience."""
        changed = {key for key in BOARD if key in changes and changes[key] != self.kwargs.get(key)}
        outdated = {"patience"} if changed - {"wrap"} else set()
        if changed & {"width", "height"}:
            outdated.add("walls")
        if "walls" in changed and _is_map(changes["walls"]):
            outdated |= {"width", "height"}
        return {key: value for key, value in self.rules.items() if key not in outdated} | changes

    def check_same_game(self, name: str, other: GameSpec) -> None:
        """The window looks the same on every board, so a network that sees through one plays them all."""
        if self._looks_like(other):
            return
        refusal = f"{name} was made for {self.describe()}, not {other.describe()}"
        if not isinstance(other, SnakeSpec):
            raise ValueError(refusal)
        if self.kwargs["observation"] != "window":
            raise ValueError(f'{refusal}; only a run with observation="window" plays other boards')
        if self.kwargs["actions"] in STREET_ACTIONS and (other.sample.width % 2 or other.sample.height % 2):
            raise ValueError(
                f'{refusal}; its actions="{self.kwargs["actions"]}" follow the streets, which need even sides'
            )
        if self.kwargs["actions"] == "streets" and has_loose_walls(other.sample):
            raise ValueError(f"{refusal}; it cannot leave the streets, so walls must be whole 2 x 2 blocks")

    def _looks_like(self, other: GameSpec) -> bool:
        """Other food, or other levels of a maze, are what an agent is tested on, whatever it sees."""
        return self.name == other.name and all(self.kwargs.get(key) == other.kwargs.get(key) for key in BOARD)

    def view_of(self, other: GameSpec) -> GameSpec:
        return type(other)({**other.rules, **self.own_interface})


def _is_map(walls: Any) -> bool:
    """Walls are a map, or else a list of cells."""
    return isinstance(walls, str | list) and any(isinstance(row, str) for row in walls)
