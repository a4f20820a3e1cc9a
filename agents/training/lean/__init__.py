"""`lean-ppo`: masked PPO with a loop of its own, for games that are long and have many forced moves."""
