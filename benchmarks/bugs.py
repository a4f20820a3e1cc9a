"""The bugs that diagnosis.py plants, each as changes to the text of one of our one-file learners.

A project's name and a number mark a bug that was really reported there, in an issue or a pull request.
"""

from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).resolve().parents[1]
FILES = {
    "PPO": "examples/cleanrl_style_ppo.py",
    "DQN": "examples/one_file_dqn.py",
    "DDPG": "benchmarks/one_file_ddpg.py",
    "second PPO": "benchmarks/second_ppo.py",
    "second DQN": "benchmarks/second_dqn.py",
}


class Bug(NamedTuple):
    learner: str
    words: str
    kind: str
    """The finding that should come first."""
    changes: dict[str, str]


def source_with(learner: str, changes: dict[str, str]) -> str:
    source = (ROOT / FILES[learner]).read_text(encoding="utf-8")
    for right, wrong in changes.items():
        if source.count(right) != 1:
            raise ValueError(f"{FILES[learner]} does not have this exactly once: {right}")
        source = source.replace(right, wrong)
    return source


def train_with(learner: str, changes: dict[str, str], env_id: str, steps: int, seed: int) -> Any:
    names: dict[str, Any] = {"__name__": "planted"}
    exec(source_with(learner, changes), names)
    return names["train"](env_id, steps, seed)


PPO_ERROR = "GAMMA * next_value * ~is_terminal[t]"
PPO_SUM = "running * ~is_last[t]"
PPO_RETURNS = "returns = advantages + values"
PPO_VALUE_ERROR = "(critic(seen)[..., 0] - target)"
DQN_AHEAD = "target(as_input(following)).amax(dim=1)"
DQN_STORED = "(observation, action, reward, after, terminated)"
REAL = "real, ended = ~ended, terminated | truncated"
ALL_REAL = "real, ended = np.ones(GAMES, bool), terminated | truncated"
SAME_STEP = {"gym.make_vec(env_id, GAMES)": 'gym.make_vec(env_id, GAMES, autoreset_mode="SameStep")', REAL: ALL_REAL}

BUGS = [
    Bug(
        "PPO",
        "stores the observation from after the step",
        "no-learning",
        {"rows.append((seen,": "rows.append((as_input(observation),"},
    ),
    Bug("PPO", "has the wrong sign on the policy's loss", "no-learning", {"value_error - gain": "value_error + gain"}),
    Bug(
        "PPO",
        "has its advantages one step late",
        "blind-spot",
        {PPO_RETURNS: f"{PPO_RETURNS}; advantages = advantages.roll(1, 0)"},
    ),
    Bug(
        "PPO",
        "shuffles the advantages apart from their steps",
        "no-learning",
        {"(advantage - advantage.mean())": "(advantage[torch.randperm(len(advantage))] - advantage.mean())"},
    ),
    Bug(
        "PPO",
        "has its advantages one step early",
        "no-learning",
        {PPO_RETURNS: f"{PPO_RETURNS}; advantages = advantages.roll(-1, 0)"},
    ),
    Bug(
        "PPO",
        "uses the new policy on both sides of its probability ratio",
        "no-learning",
        {"- old_log_prob)": "- policy.log_prob(action))"},
    ),
    Bug(
        "PPO",
        "has its ratio upside down",
        "no-learning",
        {"(policy.log_prob(action) - old_log_prob)": "(old_log_prob - policy.log_prob(action))"},
    ),
    Bug(
        "PPO",
        "uses the reward as the advantage",
        "short-sighted",
        {PPO_RETURNS: f"{PPO_RETURNS}; advantages = rewards"},
    ),
    Bug("PPO", "has a discount of 0", "short-sighted", {"1e-3, 0.99,": "1e-3, 0.0,"}),
    Bug("PPO", "bootstraps past every ending", "past-the-end", {PPO_ERROR: "GAMMA * next_value"}),
    Bug("PPO", "sums advantages on across endings", "past-the-end", {PPO_SUM: "running"}),
    Bug(
        "PPO",
        "has its done flags off by one (SB3 105)",
        "past-the-end",
        {"(reward.astype(np.float32), terminated, ended, real)": "(reward.astype(np.float32), ~real, ~real, real)"},
    ),
    Bug(
        "PPO",
        "bootstraps an ending on the rollout's last step (Spinning Up 257)",
        "past-the-end",
        {PPO_ERROR: "GAMMA * next_value * (~is_terminal[t] | (t == ROLLOUT - 1))"},
    ),
    Bug(
        "PPO",
        "bootstraps from the second-last observation (SB3 183)",
        "short-sighted",
        {"critic(as_input(observation))[..., 0]": "critic(seen)[..., 0]"},
    ),
    Bug(
        "PPO",
        "sums advantages forwards",
        "wrong-backup",
        {
            "for t in reversed(range(ROLLOUT)):": (
                "following = torch.cat([values[1:], next_value[None]])\n            for t in range(ROLLOUT):"
            ),
            PPO_ERROR: "GAMMA * following[t] * ~is_terminal[t]",
        },
    ),
    Bug("PPO", "trains the critic on its own output (CleanRL 337)", "wrong-values", {PPO_RETURNS: "returns = values"}),
    Bug("PPO", "trains the critic on the advantages", "wrong-values", {PPO_RETURNS: "returns = advantages"}),
    Bug(
        "PPO",
        "sets (N, 1) against (N,) in the critic's loss (RLinf 1568)",
        "wrong-values",
        {PPO_VALUE_ERROR: "(critic(seen) - target)"},
    ),
    Bug(
        "PPO",
        "leaves the critic out of the optimizer",
        "wrong-values",
        {"Adam(weights,": "Adam(actor.parameters(),", "optimizer.zero_grad()": "actor.zero_grad(); critic.zero_grad()"},
    ),
    Bug(
        "PPO",
        "takes a time limit for an ending (SB3 633, CleanRL 198)",
        "time-limit",
        {PPO_ERROR: "GAMMA * next_value * ~is_last[t]"},
    ),
    Bug("PPO", "sums advantages across a time limit (skrl 224)", "reset-leak", {PPO_SUM: "running * ~is_terminal[t]"}),
    Bug("PPO", "learns from the step that only resets", "reset-leak", {REAL: ALL_REAL}),
    Bug(
        "DQN",
        "stores the observation from after the step",
        "no-learning",
        {DQN_STORED: "(after, action, reward, after, terminated)"},
    ),
    Bug("DQN", "sets (N, 1) against (N,) in the loss", "no-learning", {"played[:, None])[:, 0]": "played[:, None])"}),
    Bug(
        "DQN",
        "trains the greatest value, not that of the action played",
        "no-learning",
        {".gather(1, played[:, None])[:, 0]": ".amax(dim=1)"},
    ),
    Bug("DQN", "gives the optimizer the target network", "no-learning", {"Adam(online.": "Adam(target."}),
    Bug("DQN", "bootstraps past every ending", "past-the-end", {"ahead * ~is_terminal": "ahead"}),
    Bug(
        "DQN",
        "never updates the target network (rlkit 114)",
        "short-sighted",
        {"target.load_state_dict(online.state_dict())": "pass"},
    ),
    Bug(
        "DQN",
        "copies the target network over the online one",
        "no-learning",
        {"target.load_state_dict(online.state_dict())": "online.load_state_dict(target.state_dict())"},
    ),
    Bug("DQN", "has its done flag inverted", "past-the-end", {"ahead * ~is_terminal": "ahead * is_terminal"}),
    Bug(
        "DQN",
        "backs up the least in place of the max",
        "wrong-backup",
        {DQN_AHEAD: "target(as_input(following)).amin(dim=1)"},
    ),
    Bug("DQN", "has a discount of 0", "short-sighted", {"1e-3, 0.99,": "1e-3, 0.0,"}),
    Bug(
        "DQN",
        "shares the target network's features (SB3 132)",
        "wrong-backup",
        {"    optimizer = torch": "    target[0], target[2] = online[0], online[2]\n    optimizer = torch"},
    ),
    Bug(
        "DQN",
        "backs up the mean in place of the max",
        "wrong-backup",
        {DQN_AHEAD: "target(as_input(following)).mean(dim=1)"},
    ),
    Bug(
        "DQN",
        "backs up the action just played",
        "wrong-backup",
        {DQN_AHEAD: "target(as_input(following)).gather(1, played[:, None])[:, 0]"},
    ),
    Bug(
        "DQN",
        "does not detach its target (easy-rl 117)",
        "wrong-backup",
        {f"with torch.no_grad():\n            ahead = {DQN_AHEAD}": "ahead = online(as_input(following)).amax(dim=1)"},
    ),
    Bug(
        "DQN",
        "takes a time limit for an ending",
        "time-limit",
        {DQN_STORED: "(observation, action, reward, after, ended)"},
    ),
    Bug("DQN", "stores the reset observation after a time limit (CleanRL 460)", "reset-leak", SAME_STEP),
    Bug("DQN", "stores the step that only resets (Mighty 108)", "reset-leak", {REAL: ALL_REAL}),
    Bug(
        "DQN",
        'reads info["final_observation"], as before Gymnasium 1.0',
        "crash",
        {"_ = envs.step(action)": 'info = envs.step(action); last = truncated.any() and info["final_observation"]'},
    ),
    Bug("DQN", "never explores", "no-learning", {"rng.random(GAMES) < epsilon": "False"}),
    Bug("DQN", "seeks the best value from 0", "blind-spot", {DQN_AHEAD: f"{DQN_AHEAD}.clamp(min=0)"}),
    Bug("DDPG", "has the wrong sign on the actor's loss", "no-learning", {"saturation - value": "saturation + value"}),
    Bug("DDPG", "sets (N, 1) against (N,) in the critic's loss", "no-learning", {"played)[:, 0]": "played)"}),
    Bug("DDPG", "bootstraps past every ending", "past-the-end", {"ahead * (1 - is_terminal)": "ahead"}),
    Bug("DDPG", "never updates the target network", "short-sighted", {"old.data.lerp_(new.data, TAU)": "pass"}),
    Bug(
        "DDPG",
        "takes a time limit for an ending",
        "time-limit",
        {DQN_STORED: "(observation, action, reward, after, ended)"},
    ),
    Bug("DDPG", "stores the step that only resets", "reset-leak", {REAL: ALL_REAL}),
]

GOES_ON = "goes_on = ~(terminations | truncations)"
SUCCESSOR = 'successor[env] = info["final_obs"][env]'
BOOTSTRAP = "[..., 0] * ~terminations"
SECOND_PPO = [
    ("sums advantages on across episodes", "past-the-end", {"goes_on[t] * running": "running"}),
    ("sums advantages across a time limit", "reset-leak", {GOES_ON: "goes_on = ~terminations"}),
    (
        "has its advantages one step late",
        "blind-spot",
        {PPO_RETURNS: f"{PPO_RETURNS}; advantages = advantages.roll(1, 0)"},
    ),
    ("sets (N, 1) against (N,) in the critic's loss", "time-limit", {"critic(state)[:, 0]": "critic(state)"}),
    ("has the wrong sign on the policy's loss", "no-learning", {"-torch.minimum": "torch.minimum"}),
    ("stores the observation from after the step", "no-learning", {"append((observation,": "append((after,"}),
    ("has a discount of 0", "short-sighted", {"1e-3, 0.99,": "1e-3, 0.0,"}),
    ("bootstraps past every ending", "past-the-end", {BOOTSTRAP: "[..., 0]"}),
    ("sums advantages forwards", "wrong-backup", {"reversed(range(ROLLOUT))": "range(ROLLOUT)"}),
    ("takes a time limit for an ending", "time-limit", {BOOTSTRAP: "[..., 0] * ~(terminations | truncations)"}),
    ("bootstraps from the reset observation", "reset-leak", {SUCCESSOR: "pass"}),
]
STORED, BEST_NEXT = "np.float32(reward), after, terminated", "target(successors).max(dim=1).values.detach()"
SECOND_DQN = [
    ("never explores", "no-learning", {"rng.random() < epsilon": "False"}),
    ("seeks the best action from 0", "blind-spot", {"int(values.argmax())": "int(values.clamp(min=0).argmax())"}),
    ("seeks the best value from 0", "blind-spot", {BEST_NEXT: f"{BEST_NEXT}.clamp(min=0)"}),
    ("stores the observation from after the step", "no-learning", {"append((observation,": "append((after,"}),
    ("never updates the target network", "short-sighted", {"old.data.lerp_(new.data, TAU)": "pass"}),
    ("bootstraps past every ending", "past-the-end", {"best_next * ~terminations": "best_next"}),
    ("backs up the mean in place of the max", "wrong-backup", {".max(dim=1).values": ".mean(dim=1)"}),
    ("does not detach its target", "wrong-backup", {BEST_NEXT: "online(successors).max(dim=1).values"}),
    ("takes a time limit for an ending", "time-limit", {STORED: f"{STORED} or truncated"}),
    ("stores the reset observation", "reset-leak", {STORED: "np.float32(reward), following, terminated"}),
]
BUGS += [Bug("second PPO", *bug) for bug in SECOND_PPO] + [Bug("second DQN", *bug) for bug in SECOND_DQN]
