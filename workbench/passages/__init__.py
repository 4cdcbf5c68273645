"""Stretches of text: cutting documents into passages, finding them again, and grading them."""
