"""What a game supplies, the list of games, and each game's own oracles, baselines and recipes."""
