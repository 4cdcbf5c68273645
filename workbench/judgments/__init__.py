"""Judgments: the model, and the TOML file that keeps it safe."""
