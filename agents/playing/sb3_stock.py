"""The algorithms of Stable-Baselines3 and sb3-contrib, and the classes that their files may name without --trust."""

from typing import Any

from sb3_contrib import ARS, QRDQN, TRPO, MaskablePPO, RecurrentPPO
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.running_mean_std import RunningMeanStd
from stable_baselines3.common.sb2_compat.rmsprop_tf_like import RMSpropTFLike
from stable_baselines3.common.torch_layers import CombinedExtractor, FlattenExtractor, NatureCNN
from stable_baselines3.common.vec_env import VecNormalize
from torch import nn, optim

# A file does not name its algorithm. Its kind of policy, and a setting that it has, tell them apart.
ALGORITHMS: list[tuple[Any, str, str]] = [
    (RecurrentPPO, "MlpLstmPolicy", "clip_range"),
    (MaskablePPO, "MlpPolicy", "clip_range"),
    (PPO, "MlpPolicy", "clip_range"),
    (TRPO, "MlpPolicy", "cg_max_steps"),
    (A2C, "MlpPolicy", "n_steps"),
    (QRDQN, "MlpPolicy", "buffer_size"),
    (DQN, "MlpPolicy", "buffer_size"),
    (ARS, "MlpPolicy", "n_delta"),
]
POLICIES = [policy for algorithm, _, _ in ALGORITHMS for policy in algorithm.policy_aliases.values()]
EXTRACTORS = [CombinedExtractor, FlattenExtractor, NatureCNN]
ACTIVATIONS = [
    *(nn.CELU, nn.ELU, nn.GELU, nn.Hardshrink, nn.Hardsigmoid, nn.Hardswish, nn.Hardtanh, nn.Identity, nn.LeakyReLU),
    *(nn.LogSigmoid, nn.LogSoftmax, nn.Mish, nn.PReLU, nn.ReLU, nn.ReLU6, nn.RReLU, nn.SELU, nn.Sigmoid, nn.SiLU),
    *(nn.Softmax, nn.Softmin, nn.Softplus, nn.Softshrink, nn.Softsign, nn.Tanh, nn.Tanhshrink),
]
OPTIMIZERS = [
    *(optim.Adadelta, optim.Adagrad, optim.Adam, optim.Adamax, optim.AdamW, optim.ASGD, optim.NAdam, optim.RAdam),
    *(optim.RMSprop, optim.Rprop, optim.SGD, RMSpropTFLike),
]
IN_MODELS: list[type] = [*POLICIES, *EXTRACTORS, *ACTIVATIONS, *OPTIMIZERS]
IN_STATISTICS: list[type] = [VecNormalize, RunningMeanStd]
