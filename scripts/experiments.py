"""Make the runs, plots and tables of docs/experiments.md and docs/results.md.

usage: python scripts/experiments.py [NAME ...]     (with `qcade` on the PATH; no name runs them all)
"""

import csv
import json
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt

IMAGES = Path(__file__).parent.parent / "docs" / "images"
COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00"]


@dataclass
class Experiment:
    """Every arm is trained with `common` and its own arguments, then scored with `test`."""

    common: str
    arms: dict[str, str]
    test: str
    seeds: int = 3
    plot: bool = True


EXPERIMENTS = {
    "table": Experiment(
        "snake --preset tutorial --games 600",
        {"network": "", "table": "--set learner=table --set learning_rate=0.05"},
        "--games 200",
    ),
    "lookahead": Experiment(
        "snake --preset tutorial --games 600 --set update_newest=false",
        {"TD, 1 step": "", "5 steps": "--set lookahead=5", "Monte Carlo": "--set lookahead=1000000"},
        "--games 200",
    ),
    "plateau": Experiment(
        "snake --preset tutorial --games 300",
        {
            "tutorial": "",
            "target network": "--set target_sync=100",
            "three hidden layers": "--set hidden=[128,128,128]",
            "full sensors": "--set sensors=full",
        },
        "--games 200",
    ),
    "moving": Experiment(
        "breakout --steps 3000000",
        {"still": "", "moving": "--preset moving"},
        "--games 100",
    ),
    "seeing": Experiment(
        "breakout --steps 3000000",
        {"full sensors": "", "the book's 5 inputs": "--set sensors=tutorial"},
        "--games 100",
    ),
    "ingredients": Experiment(
        "snake --steps 3000000 --set eval_games=0",
        {
            "everything": "",
            "no cost for splitting a room": "--set reward_split=0",
            "no practice boards": "--set practice=0",
            "no advantage learning": "--set advantage=0",
            "one-step returns": "--set lookahead=1",
            "no Double DQN": "--set double=false",
            "no target network": "--set target_sync=0",
            "uniform exploration": "--set explore_by=uniform",
            "constant learning rate": "--set learning_rate=0.001",
            "the tutorial's 11 inputs": "--set sensors=tutorial",
        },
        "--games 20",
        plot=False,
    ),
}


def qcade(*args: str) -> Any:
    return json.loads(subprocess.run(["qcade", *args, "--json"], stdout=subprocess.PIPE, check=True).stdout)


def run(experiment: Experiment, arm: str, seed: int) -> tuple[list[dict[str, str]], Any]:
    """One run's metrics, and its best model's result on unseen games under the run's own rules."""
    arguments = f"{experiment.common} {experiment.arms[arm]} --seed {seed} --threads 1".split()
    with tempfile.TemporaryDirectory() as out:
        qcade("train", *arguments, "--out", out)
        test = ["--model", out, "--config", f"{out}/settings.toml", *experiment.test.split()]
        with open(f"{out}/metrics.csv", newline="") as file:
            return list(csv.DictReader(file)), qcade("eval", arguments[0], *test)


def draw(axes: Any, rows: list[dict[str, str]], against: str, colour: str, label: str | None) -> None:
    games = [(int(row[against]), int(row["score"])) for row in rows if row["score"]]
    recent = [[score for _, score in games[max(0, end - 20) : end]] for end in range(1, len(games) + 1)]
    axes.plot([x for x, _ in games], [sum(each) / len(each) for each in recent], color=colour, label=label, lw=1.2)


def main(name: str) -> None:
    experiment = EXPERIMENTS[name]
    against = "games" if "--games" in experiment.common else "steps"
    figure, axes = plt.subplots(figsize=(6.4, 3), layout="constrained")
    print(f"\n{name}: qcade train {experiment.common}")
    with ThreadPoolExecutor(2) as pool:
        seeds = range(1, experiment.seeds + 1)
        jobs = {arm: [pool.submit(run, experiment, arm, seed) for seed in seeds] for arm in experiment.arms}
        for index, (arm, futures) in enumerate(jobs.items()):
            runs = [future.result() for future in futures]
            figures = [
                ", ".join(format(result[key] or 0, form) for _, result in runs)
                for key, form in [("mean", ".0f"), ("win_rate", ".0%"), ("median_ticks_to_win", ".0f")]
            ]
            print(f"| {arm} | `{experiment.arms[arm]}` | {' | '.join(figures)} |", flush=True)
            for seed, (rows, _) in enumerate(runs):
                draw(axes, rows, against, COLOURS[index % len(COLOURS)], None if seed else arm)
    if experiment.plot:
        axes.set(xlabel=against, ylabel="mean of the last 20 games")
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(frameon=False)
        figure.savefig(IMAGES / f"{name}.png", dpi=100)


if __name__ == "__main__":
    for name in sys.argv[1:] or EXPERIMENTS:
        main(name)
