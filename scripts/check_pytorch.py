"""Load one of our models into real PyTorch, as docs/files.md shows, and compare the outputs.

usage: python scripts/check_pytorch.py MODEL.safetensors
"""

import json
import subprocess
import sys

import torch
from safetensors.torch import load_file
from torch import nn


def load(path: str) -> nn.Sequential:
    weights = load_file(path)
    layers: list[nn.Module] = []
    while (weight := weights.get(f"{len(layers)}.weight")) is not None:
        layers += [nn.Linear(weight.shape[1], weight.shape[0]), nn.ReLU()]
    model = nn.Sequential(*layers[:-1])
    model.load_state_dict(weights)
    return model


if __name__ == "__main__":
    model = load(sys.argv[1])
    rows = torch.rand(1000, model.get_parameter("0.weight").shape[1]) * 2 - 1
    command = ["cargo", "run", "--quiet", "--release", "--example", "values", sys.argv[1]]
    ours = subprocess.run(command, input=json.dumps(rows.tolist()), stdout=subprocess.PIPE, text=True, check=True)
    difference = (model(rows) - torch.tensor(json.loads(ours.stdout))).abs().max().item()
    print(f"largest difference over 1,000 rows: {difference:.1e}")
    sys.exit(0 if difference < 1e-4 else 1)
