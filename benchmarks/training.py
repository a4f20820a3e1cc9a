"""The 10 × 10 recipe's steps a second on the native batch and on DummyVecEnv, and where the time goes."""

import time
from collections import Counter
from collections.abc import Callable
from typing import Any

from stable_baselines3.common.vec_env import DummyVecEnv

from snake_agents.training.learner import Learner, torch_for_training
from snake_agents.training.plan import new_run

ROLLOUTS = 8


def timed(function: Callable, spent: Counter, name: str) -> Callable:
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        start = time.perf_counter()
        result = function(*args, **kwargs)
        spent[name] += time.perf_counter() - start
        return result

    return wrapper


run = new_run("snake", 0, {}, None, None, {})
dummy = DummyVecEnv([run.spec.make] * run.recipe.games)
for name, env in ("BatchVecEnv", None), ("DummyVecEnv", dummy):
    with torch_for_training(run.recipe.threads):
        learner, spent = Learner(run.spec, run.recipe, 0, env=env), Counter()
        learner.learn(1, None, lambda done: None)
        model, warm_up = learner.model, learner.done
        for owner, method, part in [
            (learner.env, "step", "environment"),
            (learner.env, "env_method", "environment"),
            (model.policy, "forward", "acting"),
            (model, "train", "updates"),
        ]:
            setattr(owner, method, timed(getattr(owner, method), spent, part))
        timed(learner.learn, spent, "all")(warm_up * (1 + ROLLOUTS), None, lambda done: None)
    total = spent.pop("all")
    spent["SB3's bookkeeping"] = total - spent.total()
    shares = ", ".join(f"{part} {seconds / total:.0%}" for part, seconds in spent.items())
    print(f"{name}: {warm_up * ROLLOUTS / total:,.0f} steps a second; {shares}")
