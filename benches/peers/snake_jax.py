"""A whole Snake DQN compiled by JAX: the fastest way to do this job from Python on a CPU.

usage: python snake_jax.py [STEPS]
32x24 board, the tutorial's 11 inputs, 64 games at once, an 11-64-64-3 network, one update of
batch 128 per 64 steps. Prints JSON; `steps_per_second` leaves out `compile_seconds`.
"""

import json
import sys
import time
from typing import Any

import jax
import jax.numpy as jnp
import optax
from jax import Array

Game = dict[str, Array]

W, H, ARENAS, BATCH, ROWS = 32, 24, 64, 128, 2048
TICKS = int(sys.argv[1] if len(sys.argv) > 1 else 640_000) // ARENAS
MOVES = jnp.array([[1, 0], [0, 1], [-1, 0], [0, -1]])
TURNS = jnp.array([0, 1, 3])
adam = optax.adam(optax.linear_schedule(1e-3, 1e-5, TICKS))


# `visited` holds the clock at which the head last entered a cell, so a move writes one cell,
# and a new game only moves the clock on.
def blocked(game: Game, cell: Array) -> Array:
    x, y = cell
    outside = (x < 0) | (x >= W) | (y < 0) | (y >= H)
    return outside | (game["visited"][y * W + x] > game["clock"] - game["length"])


def place_food(game: Game, key: Array) -> Array:
    cells = jax.random.randint(key, (4,), 0, W * H)
    cell = cells[jnp.argmin(game["visited"][cells])]
    return jnp.array([cell % W, cell // W])


def observe(game: Game) -> Array:
    head, heading, food = game["head"], game["heading"], game["food"]
    danger = jax.vmap(lambda turn: blocked(game, head + MOVES[(heading + turn) % 4]))(TURNS)
    return jnp.concatenate([danger, heading == jnp.arange(4), food < head, food > head]).astype(float)


def step(game: Game, action: Array, key: Array) -> tuple[Game, Array, Array, Array]:
    heading = (game["heading"] + TURNS[action]) % 4
    head = game["head"] + MOVES[heading]
    done = blocked(game, head) | (game["hunger"] > 2 * W * H)
    ate = (head == game["food"]).all() & ~done
    score = game["length"] - 3
    head = jnp.where(done, jnp.array([W // 2, H // 2]), head)
    clock = game["clock"] + jnp.where(done, W * H, 1)
    game = {
        "visited": game["visited"].at[head[1] * W + head[0]].set(clock),
        "clock": clock,
        "head": head,
        "heading": jnp.where(done, 0, heading),
        "length": jnp.where(done, 3, game["length"] + ate),
        "hunger": jnp.where(done | ate, 0, game["hunger"] + 1),
        "food": game["food"],
    }
    game["food"] = jnp.where(done | ate, place_food(game, key), game["food"])
    return game, 1.0 * ate - done, done, score


def forward(layers: Any, x: Array) -> Array:
    for w, b in layers[:-1]:
        x = jax.nn.relu(x @ w + b)
    return x @ layers[-1][0] + layers[-1][1]


def tick(carry: Any, now: Array) -> tuple[Any, tuple[Array, Array]]:
    games, replay, online, target, moments = carry
    keys = jax.random.split(jax.random.fold_in(jax.random.key(0), now), 4)
    seen = jax.vmap(observe)(games)
    explore = jax.random.uniform(keys[0], (ARENAS,)) < 0.5 - 2.5 * now / TICKS
    action = jnp.where(explore, jax.random.randint(keys[1], (ARENAS,), 0, 3), forward(online, seen).argmax(1))
    games, reward, done, score = jax.vmap(step)(games, action, jax.random.split(keys[2], ARENAS))
    replay = replay.at[now % ROWS].set(jnp.column_stack([seen, action, reward, done]))

    picks = jax.random.randint(keys[3], (BATCH,), 0, jnp.clip(now, 1, ROWS - 1) * ARENAS)
    row, arena = now - 1 - picks // ARENAS, picks % ARENAS
    batch, after = replay[row % ROWS, arena], replay[(row + 1) % ROWS, arena, :11]
    y = batch[:, 12] + 0.9 * (1 - batch[:, 13]) * forward(target, after).max(1)
    taken = jax.nn.one_hot(batch[:, 11], 3)
    grads = jax.grad(lambda p: jnp.mean(((forward(p, batch[:, :11]) * taken).sum(1) - y) ** 2))(online)
    change, moments = adam.update(grads, moments)
    online = optax.apply_updates(online, change)
    target = jax.lax.cond(now % 100 == 0, lambda: online, lambda: target)
    return (games, replay, online, target, moments), ((score * done).sum(), done.sum())


def train() -> Array:
    widths, keys = [11, 64, 64, 3], jax.random.split(jax.random.key(1), 3)
    net = [
        (jax.random.normal(k, (i, o)) / i**0.5, jnp.zeros(o)) for k, i, o in zip(keys, widths, widths[1:], strict=False)
    ]
    start = {
        "visited": jnp.zeros(W * H, int),
        "clock": W * H,
        "head": jnp.array([W // 2, H // 2]),
        "heading": 0,
        "length": 3,
        "hunger": 0,
        "food": jnp.array([3, 3]),
    }
    games = jax.tree.map(lambda x: jnp.stack([jnp.asarray(x, int)] * ARENAS), start)
    carry = (games, jnp.zeros((ROWS, ARENAS, 14)), net, net, adam.init(net))
    scores, ended = jax.lax.scan(tick, carry, jnp.arange(TICKS))[1]
    return scores[-TICKS // 4 :].sum() / ended[-TICKS // 4 :].sum()


began = time.perf_counter()
compiled = jax.jit(train).lower().compile()
ready = time.perf_counter()
mean = float(compiled())
seconds = time.perf_counter() - ready
print(
    json.dumps(
        {
            "compile_seconds": round(ready - began, 2),
            "seconds": round(seconds, 2),
            "steps_per_second": round(TICKS * ARENAS / seconds),
            "late_mean_score": round(mean, 1),
        }
    )
)
