"""A beam search on saved states, with one batched step for each layer of the tree. Usage: tree_search.py [GAMES]"""

import sys

import gymnasium as gym
import numpy as np

import snake_agents
import snake_env  # noqa: F401

ENV_ID, ACTIONS = "snake_env/Snake-4x4-v1", 3
BEAM, DEPTH, DISCOUNT = 32, 12, 0.9
games = int(sys.argv[1]) if len(sys.argv) > 1 else 200

env = gym.make(ENV_ID)
# The search has games of its own: a slot for each action in each state that the beam keeps.
tree = gym.make_vec(ENV_ID, BEAM * ACTIONS, observation="grid", death_reward=-5).unwrapped
actions = np.tile(np.arange(ACTIONS), BEAM)
rng = np.random.default_rng(0)


def search(observation: np.ndarray) -> int:
    """The first action of the line of play with the best discounted return."""
    states = env.unwrapped.get_state()[None]
    returns, first_actions = np.zeros(1), np.zeros(1, int)
    best_return, best_action = -np.inf, 0
    for depth in range(DEPTH):
        parents = np.resize(np.arange(len(states)), BEAM).repeat(ACTIONS)
        tree.set_state(states[parents], seed=rng.integers(2**62))
        _, rewards, terminated, truncated, _ = tree.step(actions)
        returns = returns[parents] + DISCOUNT**depth * rewards
        first_actions = first_actions[parents] if depth else actions

        # Slots that were left over hold repeats. A line ends with its game, or at the last layer.
        children = np.argsort(-returns[: len(states) * ACTIONS], kind="stable")
        ended = (terminated | truncated | (depth == DEPTH - 1))[children]
        for leaf in children[ended][:1]:
            if returns[leaf] > best_return:
                best_return, best_action = returns[leaf], first_actions[leaf]
        kept = children[~ended][:BEAM]
        if len(kept) == 0:
            break
        states, returns, first_actions = tree.get_state()[kept], returns[kept], first_actions[kept]
    return best_action


print(snake_agents.evaluate(search, env, episodes=games, baselines=["bfs", "cycle", "optimal"]))
