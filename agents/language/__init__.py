"""Questions for language models, and the reading of their replies."""
