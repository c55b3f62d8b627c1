"""Train Stable-Baselines3's DQN on CartPole-v1 with the RL Zoo's settings; print time and score.

usage: python cartpole_sb3.py SEED
"""

import json
import sys
import time

import gymnasium
import torch
from stable_baselines3 import DQN
from stable_baselines3.common.evaluation import evaluate_policy

torch.set_num_threads(1)
agent = DQN(
    "MlpPolicy",
    "CartPole-v1",
    learning_rate=2.3e-3,
    batch_size=64,
    buffer_size=100_000,
    learning_starts=1000,
    gamma=0.99,
    target_update_interval=10,
    train_freq=256,
    gradient_steps=128,
    exploration_fraction=0.16,
    exploration_final_eps=0.04,
    policy_kwargs={"net_arch": [256, 256]},
    seed=int(sys.argv[1]),
    device="cpu",
)
start = time.perf_counter()
agent.learn(50_000)
seconds = time.perf_counter() - start
mean, _ = evaluate_policy(agent, gymnasium.make("CartPole-v1"), 20, warn=False)
print(json.dumps({"seconds": seconds, "mean": mean}))
