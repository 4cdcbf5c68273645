"""Corpora, queries, judgments and runs, in and out."""
