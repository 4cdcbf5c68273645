"""The app's own themes. Any of Textual's can be chosen too."""

from textual.theme import Theme

DARK = Theme(
    name="workbench",
    primary="#5aa2f7",
    secondary="#7d8ba1",
    accent="#f6b860",
    warning="#f6b860",
    error="#f2707a",
    success="#4fc984",
    foreground="#dde3ec",
    background="#12161d",
    surface="#1a202a",
    panel="#222a37",
)

LIGHT = Theme(
    name="workbench-light",
    dark=False,
    primary="#1f6fd0",
    secondary="#5d6b80",
    accent="#e08a00",
    warning="#d98200",
    error="#d6303f",
    success="#1e9e56",
    foreground="#1c2430",
    background="#fbfbfa",
    surface="#eef0f3",
    panel="#e3e7ed",
)
