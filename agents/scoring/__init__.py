"""`evaluate`, the scorecard and `compare`."""
