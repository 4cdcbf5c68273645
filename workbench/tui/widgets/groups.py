"""Containers that their panes fill, so that Textual need not draw them at every key."""

from textual.containers import Horizontal, Vertical


class Across(Horizontal):
    """Panes side by side."""

    BLANK = True


class Down(Vertical):
    """Panes one above another."""

    BLANK = True
