"""Whatever we are given as an agent, made into one kind of policy."""
