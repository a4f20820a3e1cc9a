from snake_agents.training.imitation import Teacher  # noqa: F401
