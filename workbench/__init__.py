"""Relevance judging and ranking: search, explain, judge, tune and score. Start at `Workbench`."""

from importlib import import_module

__version__ = "0.1.0"

# Imported at first use, so that the command does not wait for them. __init__.pyi has their types.
_MODULES = {
    "Workbench": "api.workbench",
    "Hit": "api.hits",
    "load_judgments": "api.judgments",
    "WorkbenchError": "errors",
    "Comparison": "evaluation.comparing.comparison",
    "precision_recall": "evaluation.measuring.measures",
    "Scores": "evaluation.measuring.scores",
    "Grid": "tuning.grid",
    "Tuning": "tuning.cross_validation",
    "Judgments": "judgments.model",
    "Explanation": "ranking.explanation",
    "Setting": "settings.setting",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'workbench' has no attribute {name!r}")
    return getattr(import_module(f"workbench.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
