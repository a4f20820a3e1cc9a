"""`make pictures`: the images of the README and the docs. Needs Chromium on PATH."""

import shutil
import tempfile
from pathlib import Path

import gymnasium as gym
import numpy as np
from PIL import Image
from playwright.sync_api import sync_playwright

import snake_agents
from snake_agents.cli import main as snake_env_command

IMAGES = Path(__file__).resolve().parent.parent / "docs" / "images"


def command(line: str, path: Path) -> None:
    if snake_env_command([*line.split(), str(path)]):
        raise SystemExit(1)


def still(name: str, agent: str, moves: int, env_id: str, **kwargs: object) -> None:
    env = gym.make(f"snake_env/{env_id}-v1", render_mode="rgb_array", **kwargs)
    player, (observation, _) = snake_agents.load(agent, env), env.reset(seed=3)
    for _ in range(moves):
        observation = env.step(player.predict(observation)[0])[0]
    Image.fromarray(env.render()).save(IMAGES / f"{name}.png", optimize=True)


def mazes(levels: list[list[int]], length: int) -> None:
    env = gym.make("snake_env/SnakeMaze-v0", render_mode="rgb_array")

    def picture(level: int) -> np.ndarray:
        env.reset(seed=level, options={"level": level, "length": length})
        return np.asarray(env.render())

    sheet = Image.fromarray(np.vstack([np.hstack([picture(level) for level in row]) for row in levels]))
    sheet.reduce(2).save(IMAGES / "mazes.png", optimize=True)


command("watch snake-10x10 --out", IMAGES / "snake.gif")
command("solve ladders --out", IMAGES / "ladders.png")
command("solve ladders-dice --out", IMAGES / "dice-policy.png")
command("solve ladders --picture length --out", IMAGES / "game-length.png")
still("snake", "planner", 170, "Snake", width=12, height=8, wrap=True, observation="grid", actions="absolute")
mazes([[0, 1, 2, 3], [4, 5, 6, 7]], length=20)
still("ladders-random", "bfs", 2, "SnakesAndLaddersRandom")
still("ladders-dice", "optimal", 3, "SnakesAndLaddersDice")

with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
    report = Path(folder) / "report.html"
    command("evaluate snake-6x6 --html", report)
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium") or shutil.which("google-chrome"))
    page = browser.new_page(viewport={"width": 1000, "height": 1345})
    page.goto(report.as_uri())
    page.screenshot(path=IMAGES / "report.png")
