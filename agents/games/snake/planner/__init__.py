"""The planner: a fast player of Snake that never loses where a cycle is known. docs/planner.md explains it.

`proof.py` alone decides what is safe. The other files only propose routes and rank them.
"""
