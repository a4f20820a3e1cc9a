"""A comma in a map of 0 and 1 parts two cells, or is a decimal one."""

import pytest

from snake_env.snake.maps import from_lines, map_of


@pytest.mark.parametrize(
    "text",
    [
        "0,0;1,0;0,0\n0,0;0,0;0,0",
        "0,00;1,00;0,00;;\r\n0,00;0,00;0,00;;\r\n;;;;",
        "0,0\t1,0\t0,0\n0,0\t0,0\t0,0",
        "0,0 1,0 0,0\n0,0 0,0 0,0",
        '"0,0","1,0","0,0"\n"0,0","0,0","0,0"',
        '"0,0";"1,0";"0,0"\n"0,0";"0,0";"0,0"',
        "S;1,0;0\n0;0;0",
        'S,"1,0",0\n0,0,0',
        "0,000E+00;1,000E+00;0,000E+00\n0;0;0",
        "0,1,0\n0,0,0",
        "0, 1,0\n0,0, 0",
        '"0,1,0"\n"0,0,0"',
        "0,1,0;\n0,0,0;",
    ],
)
def test_a_map_reads_alike_whatever_its_commas_do(text):
    assert map_of(from_lines(text.splitlines()).mask) == [".#.", "..."]


@pytest.mark.parametrize("text", ["0,0;1,0;0,0", "0,0, 1,0\n0,0, 0,0", "0,0;\n0,0;\n1,0;"])
def test_commas_that_could_do_either_are_refused(text):
    with pytest.raises(ValueError, match="may part cells or be decimal ones"):
        from_lines(text.splitlines())


@pytest.mark.parametrize("text", ["0,0;0,1\n0,0;0,0", "0,0,0\n0;1;0"])
def test_a_comma_beside_semicolons_never_parts_cells(text):
    with pytest.raises(ValueError, match="line 1"):
        from_lines(text.splitlines())
