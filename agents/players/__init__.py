"""Built-in agents, and how they are bound to an environment."""
