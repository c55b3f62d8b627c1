"""Write the test fixtures that come from real PyTorch, Stable-Baselines3, ONNX and Keras.

usage: KERAS_BACKEND=torch python scripts/make_fixtures.py
"""

import json
import tempfile
import zipfile
from collections import OrderedDict, deque
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import gymnasium
import keras
import numpy
import torch
from safetensors.torch import save_file
from stable_baselines3 import DQN
from torch import nn

FIXTURES = Path(__file__).parent.parent / "tests" / "fixtures"


def network(*widths: int, names: Sequence[str] = "zyxwv", bias: bool = True) -> nn.Sequential:
    """Linear layers with ReLU between them. By default their names sort against their order."""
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
    sb3 = write_stable_baselines(folder)
    with zipfile.ZipFile(folder / "sb3.zip") as archive:
        archive.extract("policy.pth", folder)
    history = {"scores": deque(range(1500), maxlen=2000), "last": deque([(numpy.ones(2), 1)])}
    twins = nn.ModuleDict({"target": network(11, 8, 3), "online": plain}).state_dict()
    worded = network(11, 6, 6, 3, names=["stem", "hidden", "head"])
    numbered = network(11, 5, 5, 5, 5, 3, names=["stem", "fc9", "fc10", "fc11", "head"])
    dropout = nn.Sequential(nn.Linear(11, 8), nn.ReLU(), nn.Dropout(), nn.Linear(8, 3)).eval()

    usable: dict[str, tuple[nn.Module, Any]] = {
        "plain.pth": (plain, state),
        "deep.pth": (deep, deep.state_dict()),
        "unbiased.pth": (unbiased, unbiased.state_dict()),
        "double.pth": (plain, {name: tensor.double() for name, tensor in state.items()}),
        "transposed.pth": (plain, {name: tensor.t().contiguous().t() for name, tensor in state.items()}),
        "parameters.pth": (plain, dict(plain.named_parameters())),
        "checkpoint.pth": (deep, checkpoint),
        "deque.pth": (plain, {**history, "model": state}),
        "tuple.pth": (plain, (120, state)),
        "twins.pth": (plain, twins),
        "head-first.pth": (worded, dict(reversed(worded.state_dict().items()))),
        "twins.safetensors": (plain, twins),
        "policy.safetensors": (sb3.q_net, sb3.policy.state_dict()),
        "worded.safetensors": (worded, worded.state_dict()),
        "numbered.safetensors": (numbered, numbered.state_dict()),
        "parallel.safetensors": (plain, nn.DataParallel(plain).state_dict()),
        "dropout.safetensors": (dropout, dropout.state_dict()),
    }
    for name, (_, saved) in usable.items():
        (torch.save if name.endswith(".pth") else save_file)(saved, folder / name)
    write_name_lengths(unbiased, folder / "name-lengths.zip")
    write_unusable(plain, folder)

    # A file saved from a GPU differs only in the device that tags each storage.
    torch.serialization.register_package(0, lambda _: "cuda:0", lambda *_: None)
    torch.save(state, folder / "gpu.pth")
    models = {name: model for name, (model, _) in usable.items()} | {"gpu.pth": plain, "policy.pth": sb3.q_net}
    outputs = {name: model(rows).flatten().tolist() for name, model in models.items()}
    (folder / "outputs.json").write_text(json.dumps({"rows": rows.flatten().tolist(), "outputs": outputs}) + "\n")


def write_stable_baselines(folder: Path) -> DQN:
    """An agent with the Snake tutorial's inputs and actions, whose target network differs from its online one."""
    game: gymnasium.Env = gymnasium.Wrapper(gymnasium.make("CartPole-v1"))
    game.observation_space = gymnasium.spaces.Box(0, 1, (11,))
    game.action_space = gymnasium.spaces.Discrete(3)
    agent = DQN("MlpPolicy", game, buffer_size=1, policy_kwargs={"net_arch": [6, 6, 6]}, seed=0)
    for parameter in agent.q_net_target.parameters():
        nn.init.normal_(parameter)
    # The attributes that are left out would record this machine's paths.
    agent.save(folder / "sb3.zip", exclude=list(vars(agent)))
    return agent


def write_name_lengths(model: nn.Module, path: Path) -> None:
    """One model under names of 1 to 100 letters. A file's name is repeated inside it, and moves all its parts."""
    with tempfile.TemporaryDirectory() as scratch, zipfile.ZipFile(path, "w") as archive:
        for length in range(1, 101):
            file = Path(scratch) / f"{'a' * length}.pth"
            torch.save(model.state_dict(), file)
            archive.writestr(zipfile.ZipInfo(file.name), file.read_bytes())


def write_unusable(plain: nn.Module, folder: Path) -> None:
    convolution = nn.Sequential(nn.Conv2d(1, 2, 3), nn.Linear(2, 3))
    duelling = nn.ModuleDict({"body": nn.Linear(11, 4), "value": nn.Linear(4, 1), "advantage": nn.Linear(4, 3)})
    torch.save(network(12, 4, 3).state_dict(), folder / "other-inputs.pth")
    torch.save(convolution.state_dict(), folder / "convolution.pth")
    torch.save(nn.Sequential(nn.Linear(11, 4), nn.BatchNorm1d(4), nn.Linear(4, 3)).state_dict(), folder / "norm.pth")
    torch.save(duelling.state_dict(), folder / "duelling.pth")
    torch.save(plain, folder / "module.pth")
    torch.save(plain.state_dict(), folder / "old.pth", _use_new_zipfile_serialization=False)
    save_file(convolution.state_dict(), folder / "convolution.safetensors")
    save_file(network(11, 6, 6, 6, 3).state_dict(), folder / "ambiguous.safetensors")
    torch.onnx.export(plain, (torch.zeros(1, 11),), folder / "model.onnx", dynamo=False)
    dense = keras.Sequential([keras.Input((11,)), keras.layers.Dense(3)])
    dense.save(folder / "model.keras")
    dense.save(folder / "model.h5")


if __name__ == "__main__":
    write_models(FIXTURES / "pytorch")
