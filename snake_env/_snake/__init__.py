"""Snake: rules, environment, exact solver and pictures."""
