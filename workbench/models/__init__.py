"""Embedders and cross-encoders, and the caches that keep them from reading any text twice."""
