"""Time one DQN update (target forward, online forward, MSE, backward, Adam) in a peer.

usage: taskset -c 0 python update.py torch|jax WIDTHS BATCH     e.g. jax 11,256,3 1000
Prints JSON: microseconds per update, best of five.
"""

import json
import sys
import time
from collections.abc import Callable
from itertools import pairwise
from typing import Any


def best_of_five(run: Callable[[], object], updates: int) -> float:
    run()
    times = []
    for _ in range(5):
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return min(times) / updates * 1e6


def time_torch(widths: list[int], batch: int) -> float:
    import torch
    from torch import nn

    torch.set_num_threads(1)

    def mlp() -> nn.Module:
        layers = [m for i, o in pairwise(widths) for m in (nn.Linear(i, o), nn.ReLU())]
        return nn.Sequential(*layers[:-1])

    online, target = mlp(), mlp()
    adam = torch.optim.Adam(online.parameters(), lr=1e-3, fused=True)
    x, reward = torch.rand(batch, widths[0]), torch.rand(batch)
    action = torch.zeros(batch, 1, dtype=torch.long)

    def run() -> None:
        for _ in range(100):
            with torch.no_grad():
                y = reward + 0.9 * target(x).max(1)[0]
            loss = nn.functional.mse_loss(online(x).gather(1, action).squeeze(1), y)
            adam.zero_grad()
            loss.backward()
            adam.step()

    return best_of_five(run, 100)


def time_jax(widths: list[int], batch: int) -> float:
    import jax
    import jax.numpy as jnp
    import optax

    adam, key = optax.adam(1e-3), jax.random.key(0)

    def forward(layers: Any, x: jax.Array) -> jax.Array:
        for w, b in layers[:-1]:
            x = jax.nn.relu(x @ w + b)
        return x @ layers[-1][0] + layers[-1][1]

    @jax.jit  # 100 updates to a compiled call, so that dispatch costs nothing
    def updates(online: Any, target: Any, moments: Any, batches: jax.Array) -> Any:
        def update(carry: Any, x: jax.Array) -> tuple[Any, None]:
            online, moments = carry
            y = x[:, 0] + 0.9 * forward(target, x).max(1)
            grads = jax.grad(lambda p: jnp.mean((forward(p, x)[:, 0] - y) ** 2))(online)
            step, moments = adam.update(grads, moments)
            return (optax.apply_updates(online, step), moments), None

        return jax.lax.scan(update, (online, moments), batches)[0]

    net = [(0.1 * jax.random.normal(key, (i, o)), jnp.zeros(o)) for i, o in pairwise(widths)]
    args = (net, net, adam.init(net), jax.random.uniform(key, (100, batch, widths[0])))
    return best_of_five(lambda: jax.block_until_ready(updates(*args)), 100)


if __name__ == "__main__":
    peer = {"torch": time_torch, "jax": time_jax}[sys.argv[1]]
    print(json.dumps({"microseconds": peer([int(w) for w in sys.argv[2].split(",")], int(sys.argv[3]))}))
