"""How good a ranking is. Start at `experiment.Experiment`, which ties the subpackages together."""
