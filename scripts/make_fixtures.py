"""Write the test fixtures that come from real PyTorch and real Gymnasium.

usage: python scripts/make_fixtures.py
"""

import csv
import json
import random
from collections import OrderedDict
from pathlib import Path

import gymnasium
import torch
from torch import nn

FIXTURES = Path(__file__).parent.parent / "tests" / "fixtures"


def network(*widths: int, names: str = "zyxwv", bias: bool = True) -> nn.Sequential:
    """Linear layers whose names sort against their order, with ReLU between them."""
    layers: OrderedDict[str, nn.Module] = OrderedDict()
    for name, inputs, outputs in zip(names, widths, widths[1:], strict=False):
        layers[name] = nn.Linear(inputs, outputs, bias=bias)
        layers[f"{name}_relu"] = nn.ReLU()
    layers.popitem()
    return nn.Sequential(layers)


def write_models(folder: Path) -> None:
    torch.manual_seed(0)
    rows = torch.randint(0, 2, (4, 11)).float()
    plain, deep, unbiased = network(11, 8, 3), network(11, 6, 6, 6, 3), network(11, 4, 3, bias=False)
    adam = torch.optim.Adam(deep.parameters())
    deep(rows).sum().backward()
    adam.step()

    state = plain.state_dict()
    checkpoint = {
        "games": 120,
        "target_model": network(11, 6, 6, 6, 3).state_dict(),
        "optimizer": adam.state_dict(),
        "model_state_dict": deep.state_dict(),
        "epsilon": 0.05,
        "random": 2**100,
    }
    usable: dict[str, tuple[nn.Module, object]] = {
        "plain": (plain, state),
        "deep": (deep, deep.state_dict()),
        "unbiased": (unbiased, unbiased.state_dict()),
        "double": (plain, {name: tensor.double() for name, tensor in state.items()}),
        "transposed": (plain, {name: tensor.t().contiguous().t() for name, tensor in state.items()}),
        "parameters": (plain, dict(plain.named_parameters())),
        "checkpoint": (deep, checkpoint),
    }
    for name, (_, saved) in usable.items():
        torch.save(saved, folder / f"{name}.pth")

    # A file saved from a GPU differs only in the device that tags each storage.
    torch.serialization.register_package(0, lambda _: "cuda:0", lambda *_: None)
    torch.save(state, folder / "gpu.pth")
    usable["gpu"] = (plain, state)
    outputs = {name: model(rows).flatten().tolist() for name, (model, _) in usable.items()}
    (folder / "outputs.json").write_text(json.dumps({"rows": rows.flatten().tolist(), "outputs": outputs}) + "\n")

    torch.save(network(12, 4, 3).state_dict(), folder / "other-inputs.pth")
    torch.save(nn.Sequential(nn.Conv2d(1, 2, 3), nn.Linear(2, 3)).state_dict(), folder / "convolution.pth")
    torch.save(nn.Sequential(nn.Linear(11, 4), nn.LayerNorm(4), nn.Linear(4, 3)).state_dict(), folder / "norm.pth")
    torch.save(plain, folder / "module.pth")
    torch.save(state, folder / "old.pth", _use_new_zipfile_serialization=False)


def write_cartpole(path: Path) -> None:
    """Each row is an action and the state after it. A row without an action starts a game."""
    game = gymnasium.make("CartPole-v1")
    random.seed(0)
    with path.open("w", newline="") as file:
        out = csv.writer(file, lineterminator="\n")
        out.writerow(["action", "position", "velocity", "angle", "spin", "terminated"])
        for seed in range(6):
            game.reset(seed=seed)
            state = vars(game.unwrapped)["state"]
            out.writerow(["", *map(float, state), 0])
            terminated = False
            while not terminated:
                # Half of the games balance toward one side, and so leave the track.
                action = int(state[2] + 0.3 * state[3] > 0.05) if seed % 2 else random.randrange(2)
                terminated = game.step(action)[2]
                state = vars(game.unwrapped)["state"]
                out.writerow([action, *map(float, state), int(terminated)])


if __name__ == "__main__":
    write_models(FIXTURES / "pytorch")
    write_cartpole(FIXTURES / "cartpole.csv")
