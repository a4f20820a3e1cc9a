"""Logs of somebody else's Snake game: from its positions to episodes, its rules, its bugs and a scorecard."""
