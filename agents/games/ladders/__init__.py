"""The side of the three Snakes and Ladders games: their oracles, baselines, tables and recipes."""
