"""The Snake planner: a search that keeps a way to win."""
