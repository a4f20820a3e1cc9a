"""The exact Snake solver.

`floor` numbers a board's open cells, `geometry` finds their moves and symmetries, and `bodies` numbers
every snake on them. `induction` solves these from the longest down into the table that `policy` reads.
After `floor`, a cell is an open cell's number. `solution` is the way in from outside, and `forward`
adapts its answer to a snake that cannot turn back. `in_time` adapts either to one that is about to starve.
"""
