"""Snakes and Ladders: rules, boards, environments, solvers and pictures."""
