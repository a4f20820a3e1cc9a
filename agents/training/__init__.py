"""`train`, `train_seeds` and their parts."""
