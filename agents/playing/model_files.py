from snake_agents.playing.models import is_model_file  # noqa: F401
