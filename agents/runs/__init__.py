"""Run folders, and the networks that they hold."""
