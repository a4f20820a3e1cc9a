"""Ours against the peers, taking turns in one run. Prints the table of docs/speed.md, and draws its chart."""

import platform
from pathlib import Path

import gymnasium as gym
import numpy as np
from matplotlib.figure import Figure
from peers import jumanji_batch, pypi_snake
from timing import GRID, SNAKE, Trial, alternate, random_batch, random_single, rate

import snake_agents

TWELVE = {"width": 12, "height": 12, **GRID}
WINDOW = {"observation": "window", "actions": "relative"}
OURS, THEIRS = "#0062a8", "#d55400"
JUMANJI_MODES = [(10, "carry"), (10, "sum"), (100, "carry"), (100, "sum"), (200, "state")]
LADDERS = {
    "ladders": "snake_env/SnakesAndLadders-v1",
    "ladders-random": "snake_env/SnakesAndLaddersRandom-v1",
    "ladders-dice": "snake_env/SnakesAndLaddersDice-v1",
}


def long_snakes(count: int = 1024, recorded: int = 64, steps: int = 1500, **view: str) -> Trial:
    """The planner's moves, recorded once and played back from the same seeds."""
    source, actions = gym.make_vec(SNAKE, recorded, **TWELVE | view), []
    planner, (observation, _) = snake_agents.load("planner", source), source.reset(seed=0)
    for _ in range(steps):
        actions.append(planner.predict(observation)[0])
        observation = source.step(actions[-1])[0]
    order = np.random.default_rng(0).integers(recorded, size=count)
    env, tiled, seeds = gym.make_vec(SNAKE, count, **TWELVE | view), [each[order] for each in actions], order.tolist()

    def trial() -> int:
        env.reset(seed=seeds)
        for each in tiled:
            env.step(each)
        return steps * count

    return trial


def fresh_array(count: int, **view: str) -> Trial:
    """Filling as many bytes as the observations have."""
    size = gym.make(SNAKE, **TWELVE | view).reset(seed=0)[0].nbytes

    def trial() -> int:
        for _ in range(100):
            np.empty((count, size), np.uint8).fill(1)
        return 100 * count

    return trial


def fastest(ours: Trial, theirs: Trial) -> tuple[float, float]:
    """Each side's best round, in millions of steps a second."""
    own_rates, their_rates = alternate({"ours": ours, "theirs": theirs}, rounds=9).values()
    return own_rates.max() / 1e6, their_rates.max() / 1e6


def row(work: str, against: str, ours: float, theirs: float) -> None:
    print(f"| {work} | {ours:.3g} | {against} | {theirs:.3g} | {ours / theirs:.3g}× |", flush=True)


def chart(panels: dict[str, dict[str, float]]) -> None:
    figure = Figure((8, 1.9), layout="constrained")
    for axes, (title, rates) in zip(figure.subplots(1, len(panels)), panels.items(), strict=True):
        bars = axes.barh(list(rates), list(rates.values()), 0.6, color=[OURS] * (len(rates) - 1) + [THEIRS])
        axes.bar_label(bars, fmt="{:.3g}", padding=3)
        axes.set(title=title, xlabel="million steps a second", xlim=(0, 1.25 * max(rates.values())))
        axes.invert_yaxis()
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(Path(__file__).parent.parent / "docs" / "images" / "speed.png", dpi=110)


def main() -> None:
    modes = {(steps, use): jumanji_batch(1024, steps, use) for steps, use in JUMANJI_MODES}
    for trial in modes.values():
        trial()  # Compiles.
    speeds = {mode: rate(trial, 1) for mode, trial in modes.items()}
    print(platform.platform(), "\nJumanji's modes:", {mode: round(speed) for mode, speed in speeds.items()})
    jumanji, peer = modes[max(speeds, key=speeds.get)], "gymnasium-snake-game"

    snakes = {
        "the window": random_batch(SNAKE, 1024, **TWELVE | WINDOW),
        "the window, long snakes": long_snakes(**WINDOW),
        "the grid": random_batch(SNAKE, 1024, **TWELVE),
        "the grid, long snakes": long_snakes(),
        "four float32 planes": random_batch(SNAKE, 1024, **TWELVE | {"observation": "planes"}),
    }
    raced = {work: fastest(trial, jumanji) for work, trial in snakes.items()}
    of_jumanji = max(theirs for _, theirs in raced.values())  # It is sometimes slow for all of a row's rounds.

    print("| Work | M steps/s | Against | M steps/s | Ratio |\n|---|---|---|---|---|")
    for work, (ours, _) in raced.items():
        row(work, "Jumanji", ours, of_jumanji)
    row("the window", "filling a fresh array", *fastest(snakes["the window"], fresh_array(1024, **WINDOW)))
    own_env, their_env = gym.make(SNAKE, **TWELVE), pypi_snake()
    single = fastest(random_single(own_env), random_single(their_env))
    row("one environment", peer, *single)
    for name, env_id in LADDERS.items():
        sync = random_batch(env_id, 1024, 20, vectorization_mode="sync")
        row(name, '"sync" mode', *fastest(random_batch(env_id, 1024), sync))
    one, two = (random_batch(SNAKE, 16_384, threads=threads, **TWELVE) for threads in (1, 2))
    row("16,384 grids on two threads", "one thread", *fastest(two, one))
    vectors = {"ours, grid": raced["the grid"][0], "ours, window": raced["the window"][0], "Jumanji": of_jumanji}
    singles = dict(zip(("ours", "gymnasium-\nsnake-game"), single, strict=True))
    chart({"Snake 12 × 12, 1,024 environments": vectors, "One environment": singles})


if __name__ == "__main__":
    main()
