"""Grades from a chat model: the prompt, the reading of replies, and the file that keeps them."""
