"""Unjudged results: which to judge next, and what a random sample says of the rest."""
