"""What the user is told about how their files were read."""

from collections.abc import Callable


class Notes:
    """Keeps each note, and passes it on once, though a file may be read several times."""

    def __init__(self) -> None:
        self.told: list[str] = []
        self.listener: Callable[[str], object] = lambda note: None

    def tell(self, note: str) -> None:
        if note not in self.told:
            self.told.append(note)
            self.listener(note)
