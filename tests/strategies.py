import itertools

from hypothesis import strategies as st
from naive import reached

from snake_env import Board


@st.composite
def boards(draw, max_size=40):
    size = draw(st.integers(2, max_size))
    jumps = draw(st.dictionaries(st.integers(1, size), st.integers(1, size), max_size=size))
    return Board(
        size,
        {a: b for a, b in jumps.items() if b <= a},
        {a: b for a, b in jumps.items() if b > a},
        draw(st.integers(0, 1)),
        draw(st.sampled_from(["exact", "bounce", "overshoot"])),
    )


@st.composite
def walls_on(draw, width, height, wrap):
    """Some cells, and all that they cut off. The start and one neighbour stay open."""
    cells = list(itertools.product(range(height), range(width)))
    chosen = draw(st.sets(st.sampled_from(cells), max_size=len(cells) // 2)) - set(cells[:2])
    room = reached(chosen, width, height, wrap)
    return [cell for cell in cells if cell not in room]


dice = st.lists(st.lists(st.integers(0, 8), min_size=1, max_size=3), min_size=1, max_size=2)
