"""Measures, and what is built on them: comparison, tuning, the queue, agreement."""
