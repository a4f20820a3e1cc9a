"""The Hamiltonian cycle that the baselines and the planner start from."""

from snake_env.snake import NO_SPARE, Cycle, cycle_of

__all__ = ["NO_SPARE", "Cycle", "cycle_of"]
