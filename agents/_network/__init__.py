"""A trained network: its layers, its tensors, and how it plays. Everything here needs torch."""
