"""A game played by hand."""

import secrets
import time
from collections import deque
from collections.abc import Callable
from typing import Any

import numpy as np

from snake_agents._baselines import oracle_player
from snake_agents._catalogue import describe
from snake_agents._envs import games_under
from snake_agents._scoring.oracle import check_scorable, oracle_for
from snake_agents._scoring.regret import action_name
from snake_env._core.canvas import INK, PAPER, YELLOW, Canvas
from snake_env._core.stream import stream_of
from snake_env._core.window import Window
from snake_env._ladders.games import DiceGames
from snake_env._snake.games import SnakeGames

TURNS = {"up": 0, "right": 1, "down": 2, "left": 3, "w": 0, "d": 1, "s": 2, "a": 3}
SNAKE_FPS, MAX_QUEUED = 6, 3


class Sitting:
    """One person's games: keys go in, pictures come out."""

    def __init__(self, env: Any, seed: int | None, say: Callable[[str], None]) -> None:
        self._env, self._say = env, say
        self._games: Any = games_under(env)[0]
        self.is_snake = isinstance(self._games, SnakeGames)
        if self._games.kwargs.get("actions", "absolute") != "absolute" or self._games.actions > 9:
            raise ValueError("play takes the absolute actions in Snake, and nine dice at most")
        check_scorable(self._games)
        self._oracle, self._hints = oracle_player(self._games), False
        self._restart(seed)
        self._best()  # Any compiling happens now, not in the middle of a game.

    def _restart(self, seed: int | None = None) -> None:
        self._seed = secrets.randbits(32) if seed is None else seed
        self._env.reset(seed=self._seed)
        self._turns: deque[int] = deque()
        self._verdict: list[str] = []
        self.paused = self.is_snake  # The snake waits for the first key.

    def press(self, key: str) -> None:
        if key == "r":
            self._restart()
        elif key == "h":
            self._hints = not self._hints
        elif key in ("p", "space"):
            self.paused = not self.paused and self.is_snake
        elif self._verdict:
            return
        elif self.is_snake and key in TURNS:
            self._queue(TURNS[key])
        elif not self.is_snake and key in [str(k + 1) for k in range(self._games.actions)]:
            self._move(int(key) - 1)

    def _queue(self, way: int) -> None:
        """Quick presses wait their turn. One that would turn a long snake back on itself is dropped."""
        game = self._games.world.games[0]
        last = self._turns[-1] if self._turns else game.heading
        if len(self._turns) < MAX_QUEUED and (way != last or self.paused) and (way != last ^ 2 or game.points < 2):
            self._turns.append(way)
        self.paused = False

    @property
    def moving(self) -> bool:
        return self.is_snake and not self.paused and not self._verdict

    def tick(self) -> None:
        self._move(self._turns.popleft() if self._turns else int(self._games.world.games[0].heading))

    def _move(self, action: int) -> None:
        _, _, terminated, truncated, info = self._env.step(action)
        if not (terminated or truncated):
            return
        oracle, moves = oracle_for(self._games, [stream_of(self._seed)]), self._games.world.games[0].moves
        best, unit = oracle.moves[0], "moves" if self.is_snake else "rolls"
        if info["is_success"]:
            yours = f"You won in {moves} {unit}: score {best / moves:.2f}."
        else:
            food = f" with {info['food_eaten']} food" if self.is_snake else ""
            yours = f"Game over ({info['ending']}){food} after {moves} {unit}."
        average = " on average" if oracle.name == "optimal" else ""
        theirs = f"wins in {round(best, 1):g} {unit}{average}" if best > 0 else "loses too"
        self._verdict = [yours, f"The oracle ({oracle.name}) {theirs}."]
        self._say(" ".join(self._verdict))

    def _best(self) -> int:
        return int(self._oracle.costs(self._games, np.zeros(1, np.int64)).argmin())

    def picture(self) -> np.ndarray:
        games, hint = self._games, self._best() if self._hints and not self._verdict else None
        board = games.picture(0, hint) if self.is_snake else games.picture(0)
        advice = "Press an arrow key, or WASD." if self.paused else "" if self.is_snake else "Press 1 to 6 to roll."
        if isinstance(games, DiceGames):
            advice = "   ".join(f"{k + 1}: {','.join(map(str, die))}" for k, die in enumerate(games.dice))
        lines = self._verdict or [advice, "" if hint is None else f"The oracle plays {action_name(games, hint)}."]
        panel = Canvas((board.shape[1], 72), 1, (16, 0), INK)
        size = min(15, 2 * (board.shape[1] - 32) / max(44, *map(len, lines)))
        for k, line in enumerate([*lines, "H hint    P pause    R restart    Q quit"]):
            panel.text((0, 10 + 22 * k), line, size, YELLOW if k < 2 else PAPER, "lm")
        return np.vstack([board, np.array(panel.finish())])


def play(env: Any, seed: int | None, fps: float | None, say: Callable[[str], None]) -> None:
    window = Window(describe(games_under(env)[0]), needs_screen=True)
    try:
        sitting, due = Sitting(env, seed, say), 0.0
        window.show(sitting.picture())
        while not {"escape", "q"} & set(keys := window.keys()):
            for key in keys:
                sitting.press(key)
            if moved := sitting.moving and time.monotonic() >= due:
                due = time.monotonic() + 1 / (fps or SNAKE_FPS)
                sitting.tick()
            if keys or moved:
                window.show(sitting.picture())
            window.wait(120)
    finally:
        window.close()
