"""A Snake game as people write it, with a switch for each of their habits and bugs."""

import random
from dataclasses import dataclass

from snake_agents import GameLog

STEPS = [(0, -1), (1, 0), (0, 1), (-1, 0)]


@dataclass
class OwnGame:
    width: int = 8
    height: int = 7
    start: tuple = ((3, 3), (2, 3), (1, 3))
    fatal_tail: bool = False
    wrap: bool = False
    growth: str = "at once"  # or "late", "doubled", "invented", "twice"
    last_record: str = "shown"  # or "longer", "unchanged", "no tail", "next start", "none"
    head_last: bool = False
    first_food_row: int = 0
    food_on_body: bool = False
    through_body: bool = False
    leaves_board: bool = False
    rewards: tuple = (10, 1, -1)  # For a meal, a step towards the food, and one away from it.
    most_moves: int = 400
    care: float = 0.99
    seed: int = 0

    def __post_init__(self):
        self.chance, self.eaten, self.causes = random.Random(self.seed), [], []

    def reset(self):
        self.body, self.is_owed = list(self.start), False
        self.drop_food()

    def drop_food(self):
        cells = [(x, y) for x in range(self.width) for y in range(self.first_food_row, self.height)]
        self.food = self.chance.choice([cell for cell in cells if self.food_on_body or cell not in self.body] or [None])

    def target(self, step):
        x, y = self.body[0][0] + step[0], self.body[0][1] + step[1]
        return (x % self.width, y % self.height) if self.wrap else (x, y)

    def is_fatal(self, step):
        x, y = head = self.target(step)
        tail_stays = self.fatal_tail or self.is_owed
        is_inside = 0 <= x < self.width + self.leaves_board and 0 <= y < self.height
        return not is_inside or (head in (self.body if tail_stays else self.body[:-1]) and not self.through_body)

    def distance(self, cell):
        return abs(cell[0] - self.food[0]) + abs(cell[1] - self.food[1])

    def choose(self):
        if self.chance.random() > self.care:
            return self.chance.choice(STEPS)
        return min(
            STEPS, key=lambda step: (self.is_fatal(step), self.distance(self.target(step)) + 3 * self.chance.random())
        )

    def move(self, step):
        head, old = self.target(step), self.body
        eats = head == self.food
        reward = self.rewards[0 if eats else 1 if self.distance(head) < self.distance(old[0]) else 2]
        keeps_tail = self.is_owed or (eats and self.growth in ("at once", "twice"))
        self.body, self.is_owed = [head, *(old if keeps_tail else old[:-1])], eats and self.growth in ("late", "twice")
        if eats:
            x, y = self.body[-1]
            self.body += {"doubled": [(x, y)], "invented": [(x - 1, y)]}.get(self.growth, [])
            self.eaten[-1] += 1
            self.drop_food()
        return reward

    def crash(self, step):
        self.causes.append("trapped" if all(map(self.is_fatal, STEPS)) else "avoidable")
        shown = [self.target(step), *self.body]
        bodies = {"shown": shown[:-1], "longer": shown, "no tail": self.body[:-1], "next start": list(self.start)}
        self.body = bodies.get(self.last_record, self.body)

    def play(self, episodes, log=None, point=lambda cell: cell, ends=True):
        log = log or GameLog(self.width, self.height)

        def see(reward=None):
            body = self.body[::-1] if self.head_last else self.body
            log.see(map(point, body), self.food and point(self.food), reward)

        for _ in range(episodes):
            self.reset()
            self.eaten.append(0)
            see()
            for _ in range(self.most_moves):
                if self.food is None:
                    break
                if self.is_fatal(step := self.choose()):
                    self.crash(step)
                    if self.last_record != "none":
                        see(-10)
                    break
                see(self.move(step))
            if ends:
                log.end()
        return log
