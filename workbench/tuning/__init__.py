"""Searching for the best setting, over a grid or over all the parameters at once."""
