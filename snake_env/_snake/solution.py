def solve_snake(): pass
