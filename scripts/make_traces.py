"""Write the games that real Gymnasium and real gymnax play, which the tests replay.

usage: python scripts/make_traces.py
"""

import csv
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import gymnasium
import gymnax
import jax
import numpy as np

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


def minatar_games(clumsiness: Sequence[float]) -> Iterator[Row]:
    """One game for each chance of a random move. The state is the ball's column; the sensors are the lit cells."""
    game, rules = gymnax.make("Breakout-MinAtar")
    step = jax.jit(game.step_env)
    for seed, chance in enumerate(clumsiness):
        key = jax.random.key(seed)
        _, state = game.reset(key, rules)
        yield ["", 0, "", int(state.ball_x)]
        ending = ""
        while not ending:
            # Keep under the ball, and take it with the bat's top or with its corner.
            lead = (1 if state.ball_dir in (1, 2) else -1) * (random.randrange(2) if state.ball_y == 8 else 1)
            offset = int(state.ball_x + lead - state.pos)
            action = random.randrange(3) if random.random() < chance else 1 if offset < 0 else 2 if offset > 0 else 0
            seen, state, reward, lost, _ = step(key, state, action, rules)
            ending = "end" if lost else "cut" if state.time >= rules.max_steps_in_episode else ""
            yield [action, f"{float(reward):g}", ending, *np.flatnonzero(np.moveaxis(seen, -1, 0))]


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
    write("minatar", minatar_games([0.1, 0, 0.1, 0.1, 0.3, 1]))
