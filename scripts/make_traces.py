"""Write the games that real Gymnasium and real gymnax play, which the tests replay.

usage: python scripts/make_traces.py
"""

import csv
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import gymnasium

TRACES = Path(__file__).parent.parent / "tests" / "fixtures" / "traces"

Row = list[object]
Player = Callable[[Sequence[float]], int]


def gymnasium_games(name: str, players: Sequence[Player]) -> Iterator[Row]:
    """One game for each player. Its first row has no action, and the state in place of the sensors."""
    game = gymnasium.make(name)
    for seed, player in enumerate(players):
        seen, _ = game.reset(seed=seed)
        yield ["", 0, "", *map(float, vars(game.unwrapped)["state"])]
        ending = ""
        while not ending:
            action = player(seen)
            seen, reward, terminated, truncated, _ = game.step(action)
            ending = "end" if terminated else "cut" if truncated else ""
            yield [action, f"{float(reward):g}", ending, *(f"{value:.7g}" for value in seen)]


def at_random(actions: int) -> Player:
    return lambda _: random.randrange(actions)


def write(name: str, rows: Iterable[Row]) -> None:
    """Each row is an action, its reward, the ending if it brought one, and the sensors after it."""
    random.seed(0)
    with (TRACES / f"{name}.csv").open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)


def balance(angle: float) -> Player:
    """Holds the pole at `angle`. Any but 0 takes the cart off the track."""
    return lambda seen: int(seen[2] + 0.3 * seen[3] > angle)


def pump(sensor: int) -> Player:
    """Pushes the way that `sensor`, a velocity, already goes."""
    return lambda seen: 2 if seen[sensor] > 0 else 0


if __name__ == "__main__":
    write("cartpole", gymnasium_games("CartPole-v1", [at_random(2), at_random(2), balance(0.05), balance(0)]))
    write("acrobot", gymnasium_games("Acrobot-v1", [at_random(3), pump(5), pump(5)]))
    write("mountaincar", gymnasium_games("MountainCar-v0", [at_random(3), pump(1), pump(1), pump(1)]))
