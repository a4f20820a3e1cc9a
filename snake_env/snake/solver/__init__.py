"""The exact Snake solver.

`geometry` finds a board's moves and symmetries, and `bodies` numbers every snake on it. `induction`
solves them from the longest down into the table that `policy` reads. `solution` is the way in from
outside, and `forward` adapts its answer to a snake that cannot turn back.
"""
