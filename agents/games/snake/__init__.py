"""Snake's side: its oracles, baselines, diagnosis and recipes."""
