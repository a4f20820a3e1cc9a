"""The planner: a fast player of Snake that never loses where a cycle is known. docs/planner.md explains it.

`proof.py` alone decides what is safe. The other files only propose routes and rank them, in these steps:

1. `search.py` takes the route along the present cycle as the first plan.
2. `routes.py` grows routes of a few lengths, and keeps the tidiest at each step. `effort.py` says how widely.
3. `cover.py` drops a route as soon as no set of loops can hold its body, and at its end joins the loops into a cycle.
4. `features.py` describes the free space that a route leaves, and `outlook.py` guesses what that will cost later.
5. `trial.py` keeps the route whose moves and guess add up to least, if the proof accepts it.

The outlook has a network for each kind of board. tools/fit_planner.py fits new ones. It reproduces the one for maps,
but not the four for plain boards with a safe tail, so a planner that uses its results there plays other moves.
"""
