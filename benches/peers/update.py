"""Time one DQN update (target forward, online forward, MSE, backward, Adam) in a peer.

usage: taskset -c 0 python update.py torch|jax SHAPE...     e.g. jax 11-256-3,1000 4x10x10-128-3,32
A shape is the layers' widths and the batch. A grid in place of the inputs gets a convolution.
Prints JSON: for each shape, the microseconds of an update in the quickest of many bursts.
"""

import json
import math
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

FILTERS, SIDE = 16, 3
SECONDS_A_SHAPE = 1.0


@dataclass
class Shape:
    inputs: list[int]
    """One width, or a grid's channels, height and width."""
    dense: list[int]
    batch: int

    @staticmethod
    def parse(text: str) -> "Shape":
        layers, batch = text.split(",")
        first, *rest = layers.split("-")
        inputs = [int(side) for side in first.split("x")]
        features = inputs[0] if len(inputs) == 1 else FILTERS * math.prod(side + 1 - SIDE for side in inputs[1:])
        return Shape(inputs, [features, *map(int, rest)], int(batch))

    def is_grid(self) -> bool:
        return len(self.inputs) > 1

    def burst(self) -> int:
        """Updates to a call: for small shapes, enough that calling a compiled function costs nothing."""
        work = self.batch * sum(inputs * outputs for inputs, outputs in pairwise(self.dense))
        return max(2, min(100, 20_000_000 // work))


def quickest(run: Callable[[], object], updates: int) -> float:
    run()
    times: list[float] = []
    while sum(times) < SECONDS_A_SHAPE:
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return min(times) / updates * 1e6


def time_torch(shape: Shape) -> float:
    import torch
    from torch import nn

    torch.set_num_threads(1)

    def network() -> nn.Module:
        convolution = [nn.Conv2d(shape.inputs[0], FILTERS, SIDE), nn.ReLU(), nn.Flatten()] if shape.is_grid() else []
        dense = [m for i, o in pairwise(shape.dense) for m in (nn.Linear(i, o), nn.ReLU())]
        return nn.Sequential(*convolution, *dense[:-1])

    online, target = network(), network()
    adam = torch.optim.Adam(online.parameters(), lr=1e-3, fused=True)
    x, reward = torch.rand(shape.batch, *shape.inputs), torch.rand(shape.batch)
    action = torch.zeros(shape.batch, 1, dtype=torch.long)

    def run() -> None:
        for _ in range(2):
            with torch.no_grad():
                y = reward + 0.9 * target(x).max(1)[0]
            loss = nn.functional.mse_loss(online(x).gather(1, action).squeeze(1), y)
            adam.zero_grad()
            loss.backward()
            adam.step()

    return quickest(run, 2)


def time_jax(shape: Shape) -> float:
    import jax
    import jax.numpy as jnp
    import optax

    adam, key = optax.adam(1e-3), jax.random.key(0)

    def forward(layers: Any, x: jax.Array) -> jax.Array:
        if shape.is_grid():
            # Patches and a product: inside a loop, XLA's own convolution is slow on a CPU.
            (w, b), *layers = layers
            height, width = (side + 1 - SIDE for side in shape.inputs[1:])
            x = jnp.concatenate([x[:, i : i + height, j : j + width] for i in range(SIDE) for j in range(SIDE)], -1)
            x = jax.nn.relu(x @ w + b).reshape(len(x), -1)
        for w, b in layers[:-1]:
            x = jax.nn.relu(x @ w + b)
        return x @ layers[-1][0] + layers[-1][1]

    @jax.jit
    def updates(online: Any, target: Any, moments: Any, batches: jax.Array) -> Any:
        def update(carry: Any, x: jax.Array) -> tuple[Any, None]:
            online, moments = carry
            y = x.reshape(len(x), -1)[:, 0] + 0.9 * forward(target, x).max(1)
            grads = jax.grad(lambda p: jnp.mean((forward(p, x)[:, 0] - y) ** 2))(online)
            step, moments = adam.update(grads, moments)
            return (optax.apply_updates(online, step), moments), None

        return jax.lax.scan(update, (online, moments), batches)[0]

    sizes = [(shape.inputs[0] * SIDE * SIDE, FILTERS)] * shape.is_grid() + list(pairwise(shape.dense))
    net = [(0.1 * jax.random.normal(key, (i, o)), jnp.zeros(o)) for i, o in sizes]
    channels_last = [*shape.inputs[1:], shape.inputs[0]]
    args = (net, net, adam.init(net), jax.random.uniform(key, (shape.burst(), shape.batch, *channels_last)))
    return quickest(lambda: jax.block_until_ready(updates(*args)), shape.burst())


if __name__ == "__main__":
    peer = {"torch": time_torch, "jax": time_jax}[sys.argv[1]]
    print(json.dumps([peer(Shape.parse(text)) for text in sys.argv[2:]]))
