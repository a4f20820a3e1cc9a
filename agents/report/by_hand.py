"""A game played by hand."""

import secrets
import time
from collections.abc import Callable
from contextlib import closing
from typing import Any

import numpy as np

from snake_agents.games.analysis import Analysis
from snake_agents.games.environment import Environment
from snake_agents.games.oracle import score_of
from snake_agents.games.pictures import Pictures
from snake_agents.games.player import FIRST
from snake_agents.games.results import Results
from snake_agents.games.words import Words
from snake_agents.games.workload import Workload
from snake_agents.playing.baselines import oracle_for, play_baseline
from snake_env.core import ENDINGS, WIN, inspection, stream_of
from snake_env.core.canvas import INK, PAPER, YELLOW, Canvas
from snake_env.core.window import Window

MOVES_A_SECOND, POLLS_A_SECOND = 6, 120
KEYS_LINE = "H hint    P pause    R restart    Q quit"
MOST_WORK = 400_000
"""The work, as `Workload` counts it, for which a person is kept waiting at the end of a game."""


class HandGame:
    """One person's games: keys go in, pictures come out."""

    def __init__(self, env: Any, seed: int | None, say: Callable[[str], None]) -> None:
        environment = Environment(env)
        self._env, self._say, self.spec = env, say, environment.spec
        self._words = Words.of(self.spec)
        (self._batch,) = environment.visit(inspection.batch_of)
        self._restart(seed)
        self.spec.check_scorable()
        self._expert, self._hints = self.spec.player(self.spec.expert().name, [0]), False
        self._adviser = f"The {self.spec.expert().name}" if self.spec.why_no_oracle() else "The oracle"
        self._best()  # Any compiling happens now, not in the middle of a game.
        self._oracle_eating(1)

    def _restart(self, seed: int | None = None) -> None:
        self._seed = secrets.randbits(32) if seed is None else seed
        self._env.reset(seed=self._seed)
        self._controls = Pictures.of(self.spec).controls(self._batch)
        self._verdict: list[str] = []

    def press(self, key: str) -> None:
        if key == "r":
            self._restart()
        elif key == "h":
            self._hints = not self._hints
        elif not self._verdict and (action := self._controls.press(key)) is not None:
            self._move(action)

    @property
    def moving(self) -> bool:
        return self._controls.moving and not self._verdict

    def tick(self) -> None:
        self._move(self._controls.tick())

    def _move(self, action: int) -> None:
        _, _, terminated, truncated, _ = self._env.step(action)
        if terminated or truncated:
            self._verdict = self._final_words()
            self._say(" ".join(self._verdict))

    def _final_words(self) -> list[str]:
        game, unit = self._batch.records[0], self._words.unit
        best, theirs = self._oracle_game(int(game.points))
        if game.ending == WIN:
            score = f": score {score_of(1, best, game.moves):.2f}" if best > 0 else ""
            yours = f"You won in {game.moves} {unit}{score}."
        else:
            food = f" with {game.points} food" if Analysis.of(self.spec).most_points else ""
            yours = f"Game over ({ENDINGS[game.ending]}){food} after {game.moves} {unit}."
        return [yours, theirs]

    def _oracle_game(self, meals: int) -> tuple[float, str]:
        """The oracle's moves to a win, or nan, and a sentence. Of a long game it plays only the start."""
        spec, name = self.spec, self.spec.expert().name
        work, most = Workload.of(spec).point_work(name), Analysis.of(spec).most_points
        is_long = work * most > MOST_WORK
        if is_long or spec.why_no_oracle():
            most = min(max(1, meals), int(MOST_WORK / work)) if is_long else most
            start, who = self._oracle_eating(most), self._adviser if spec.why_no_oracle() else f"The oracle ({name})"
            return np.nan, f"{who} eats {start.food[0]} food in {start.moves[0]} {self._words.unit}."
        oracle = oracle_for(spec, [stream_of(self._seed)])
        (best,) = oracle.moves
        average = " on average" if oracle.expert.name == "optimal" else ""
        theirs = f"wins in {round(best, 1):g} {self._words.unit}{average}" if best > 0 else "loses this game"
        return best, f"The oracle ({oracle.expert.name}) {theirs}."

    def _oracle_eating(self, meals: int) -> Results:
        name = self.spec.plain.expert().name
        return play_baseline(self.spec, name, [stream_of(self._seed)], meals=np.array([meals]))

    def _best(self) -> int:
        action = self._expert.costs(self._batch, FIRST).argmin()
        return int(self._batch.moves(FIRST)[0, action])

    def picture(self) -> np.ndarray:
        hint = self._best() if self._hints and not self._verdict else None
        board = self._controls.picture(hint)
        hint_line = "" if hint is None else f"{self._adviser} plays {self._words.move_name(hint)}."
        lines = self._verdict or [self._controls.advice(), hint_line]
        panel = Canvas((board.shape[1], 72), 1, (16, 0), INK)
        size = min(15, 2 * (board.shape[1] - 32) / max(44, *map(len, lines)))
        for k, line in enumerate([*lines, KEYS_LINE]):
            panel.text((0, 10 + 22 * k), line, size, PAPER if line == KEYS_LINE else YELLOW, "lm")
        return np.vstack([board, np.array(panel.finish())])


def play_by_hand(env: Any, title: str, seed: int | None, fps: float | None, say: Callable[[str], None]) -> None:
    with closing(Window(title, needs_screen=True)) as window:
        game, due = HandGame(env, seed, say), 0.0
        window.show(game.picture())
        while not {"escape", "q"} & set(keys := window.keys()):
            for key in keys:
                game.press(key)
            if moved := game.moving and time.monotonic() >= due:
                due = time.monotonic() + 1 / (fps or MOVES_A_SECOND)
                game.tick()
            if keys or moved:
                window.show(game.picture())
            window.wait(POLLS_A_SECOND)
