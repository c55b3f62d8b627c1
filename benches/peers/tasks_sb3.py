"""Train Stable-Baselines3's DQN on one of Gymnasium's tasks, with the RL Zoo's settings for it.

usage: python tasks_sb3.py CartPole-v1|Acrobot-v1|MountainCar-v0 SEED
Prints JSON: the seconds of training, those until a greedy test first reached the task's threshold,
and the final greedy mean. The clock stops during tests.
"""

import json
import sys
import time
from typing import Any

import gymnasium
import torch
from stable_baselines3 import DQN
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.evaluation import evaluate_policy

TESTS, TEST_GAMES, FINAL_GAMES = 50, 20, 100

TASKS = ["CartPole-v1", "Acrobot-v1", "MountainCar-v0"]
STEPS = [50_000, 100_000, 120_000]
SETTINGS: dict[str, list[Any]] = {
    "learning_rate": [2.3e-3, 6.3e-4, 4e-3],
    "batch_size": [64, 128, 128],
    "buffer_size": [100_000, 50_000, 10_000],
    "learning_starts": [1000, 0, 1000],
    "gamma": [0.99, 0.99, 0.98],
    "target_update_interval": [10, 250, 600],
    "train_freq": [256, 4, 16],
    "gradient_steps": [128, -1, 8],
    "exploration_fraction": [0.16, 0.12, 0.2],
    "exploration_final_eps": [0.04, 0.1, 0.07],
}


def greedy_mean(agent: Any, task: str, games: int) -> Any:
    return evaluate_policy(agent, make_vec_env(task, n_envs=games, seed=1000), games)[0]


class Stopwatch(BaseCallback):
    """Times the training, and tests it every so many steps until the task is solved."""

    def __init__(self, task: str, test_every: int) -> None:
        super().__init__()
        self.task, self.test_every = task, test_every
        self.solved_after: float | None = None
        self.start = time.perf_counter()

    def seconds(self) -> float:
        return time.perf_counter() - self.start

    def _on_step(self) -> bool:
        if self.solved_after is None and self.num_timesteps % self.test_every == 0:
            seconds = self.seconds()
            if greedy_mean(self.model, self.task, TEST_GAMES) >= gymnasium.spec(self.task).reward_threshold:
                self.solved_after = seconds
            self.start = time.perf_counter() - seconds
        return True


def main(task: str, seed: int) -> None:
    torch.set_num_threads(1)
    column = TASKS.index(task)
    settings = {name: values[column] for name, values in SETTINGS.items()}
    agent = DQN("MlpPolicy", task, policy_kwargs={"net_arch": [256, 256]}, seed=seed, device="cpu", **settings)
    watch = Stopwatch(task, STEPS[column] // TESTS)
    agent.learn(STEPS[column], watch)
    seconds = watch.seconds()
    mean = greedy_mean(agent, task, FINAL_GAMES)
    print(json.dumps({"seconds": seconds, "solved_after": watch.solved_after, "mean": float(mean)}))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
