"""`evaluate`, the scorecard and its figures, and `compare`."""
