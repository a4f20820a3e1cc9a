"""The exact solvers of Snakes and Ladders.

`route` finds the fewest rolls when the player chooses them. With dice, `model` holds the transitions,
`chance` finds the best policy and the length of a game, and `linear` values one policy.
"""
