"""Searching many parameters at once for the best setting."""
