"""How a long job tells its caller how far it has come."""

from collections.abc import Callable

# Called with the fraction done. It may raise, and that is how a job is cancelled.
Progress = Callable[[float], None]


def quiet(done: float) -> None:
    """Progress that nobody watches."""
