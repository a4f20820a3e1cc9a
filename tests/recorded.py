"""An agent's episodes, without a card."""

from snake_agents.games.environment import Environment
from snake_agents.playing.recording import record_episodes
from snake_agents.policies.loading import policy_for


def recorded(agent, env, episodes):
    policy = policy_for(agent)
    policy.enter(Environment(env))
    return record_episodes(policy, 0, episodes).episodes
