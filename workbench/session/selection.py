"""Which row of a list of documents the user is on."""

from collections.abc import Sequence

_TOP = 10


class Selection:
    """Follows a document and not a row, so that a new ranking cannot redirect a grade.

    Nothing is selected after the last row has been graded, or when the document has left the
    list. The next grade then has nowhere to go until the user moves. A first result that the
    user did not move to is followed only within the top, so that the top stays on screen.
    """

    def __init__(self, doc_id: str | None = None) -> None:
        self._doc_id = doc_id
        self._row = 0  # where the document was last seen
        self._past_end = False
        self._chosen = doc_id is not None

    def document(self, rows: Sequence[str]) -> str | None:
        if self._past_end or not rows:
            return None
        if self._doc_id is None:
            return rows[0]
        followed = rows if self._chosen else rows[:_TOP]
        return self._doc_id if self._doc_id in followed else None

    def row(self, rows: Sequence[str]) -> int:
        """The cursor's place, which is `len(rows)` past the end."""
        if self._past_end:
            return len(rows)
        if doc_id := self.document(rows):
            self._row = rows.index(doc_id)
        return max(0, min(self._row, len(rows) - 1))

    def hold(self, rows: Sequence[str]) -> None:
        """Stay on the selected document, whatever becomes of these rows."""
        if doc_id := self.document(rows):
            self._doc_id = doc_id
            self._row = rows.index(doc_id)

    def go(self, rows: Sequence[str], row: int) -> None:
        """Select a row, or the nearest that exists."""
        if rows:
            self._row = max(0, min(row, len(rows) - 1))
            self._doc_id = rows[self._row]
            self._past_end = False
            self._chosen = True

    def move(self, rows: Sequence[str], steps: int) -> None:
        # The document that took a lost one's place is the first step down.
        if steps > 0 and self.document(rows) is None:
            steps -= 1
        self.go(rows, self.row(rows) + steps)

    def advance(self, rows: Sequence[str]) -> None:
        """Move on from a row that has just been graded."""
        following = self.row(rows) + 1
        self.go(rows, following)
        self._past_end = following >= len(rows)
