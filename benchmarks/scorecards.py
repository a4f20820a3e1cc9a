"""How long a scorecard of a large board takes, beyond the agent's own play."""

import argparse
import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager

import gymnasium as gym

import snake_agents
from snake_agents.games.environment import Environment
from snake_agents.playing.recording import record_episodes
from snake_agents.policies.loading import policy_for
from snake_agents.scoring.analysis import analyse

BOARDS = [(32, 24), (40, 30)]
LOSER, WINNER = "bfs", "cycle"
"""The first eats about 100. The second wins, in several times the oracle's moves, so its games are slow to replay."""


def cpu_seconds() -> float:
    """Of this process and its finished children."""
    used = os.times()
    return used.user + used.system + used.children_user + used.children_system


@contextmanager
def timed(label: str) -> Iterator[None]:
    """With an empty cache of baselines."""
    with tempfile.TemporaryDirectory() as cache:
        os.environ["SNAKE_ENV_CACHE"] = cache
        began, cpu_before = time.perf_counter(), cpu_seconds()
        yield
        print(f"{label}: {time.perf_counter() - began:.1f} s ({cpu_seconds() - cpu_before:.1f} s of CPU)", flush=True)


def large_card(name: str, width: int, height: int, games: int) -> None:
    """The agent's games are played first, and only what `evaluate` does with them is timed."""
    env = gym.make("snake_env/Snake-v1", width=width, height=height, observation="features", actions="absolute")
    snake_agents.evaluate("bfs", gym.make(env.spec, width=7, height=6), 2)  # Compiles.
    environment, policy = Environment(env), policy_for(name)
    policy.enter(environment)
    recordings = record_episodes(policy, 0, games).episodes
    with timed(f"{games:,} games of {name} on {width} × {height}"):
        found, _ = analyse(environment.spec, recordings, None, lambda label, total: lambda done: None)
    print(f"  it ate {found['mean_food']:.0f} and won {found['win_rate']:.0%}; the oracle: {found['oracle']}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=[LOSER, WINNER])
    parser.add_argument("--games", type=int, default=1000)
    options = parser.parse_args()
    for agent in LOSER, WINNER:
        if options.only in (None, agent):
            for board in BOARDS:
                large_card(agent, *board, options.games)
