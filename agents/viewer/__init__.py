"""Watching an agent, and playing by hand."""
