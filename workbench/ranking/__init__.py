"""Formulas, and the sources that rank and explain documents with them."""
