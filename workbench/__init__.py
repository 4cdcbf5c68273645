"""Relevance judging and ranking: search, explain, judge, tune and score."""

__version__ = "0.1.0"
