"""What to work on: a corpus, its judgments and its settings, from options and workbench.toml."""

from workbench.project.project import Project

__all__ = ["Project"]
