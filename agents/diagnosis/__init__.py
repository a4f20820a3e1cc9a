"""`diagnose`: trains a learner on the puzzles, and names the bug that its choices point to."""
