"""Runs the models that turn pictures and texts into vectors. Start at `models` and `towers`."""
