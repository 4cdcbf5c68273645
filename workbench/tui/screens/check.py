"""Grades whose documents are gone, changed or renamed, and what can be done about them."""

from collections.abc import Iterator

from rich.segment import Segment

from workbench.errors import WorkbenchError
from workbench.evaluation.audit import Audit, audit, moves
from workbench.session.grading import Step
from workbench.session.judging_tasks import changed_documents
from workbench.session.session import Session
from workbench.text import count
from workbench.tui.palette import BOLD, DIM, Line
from workbench.tui.screens.dialogs import Sheet
from workbench.tui.screens.judge import JudgeScreen


class CheckScreen(Sheet):
    """Checking the judgments."""

    KEYS = ("Checking the judgments", "Leaving")

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Check")
        self._checking = self.derive(
            "Checking",
            lambda: (session.grading.store.judgments, session.collection),
            lambda judgments, source, _: audit(judgments, source, renames=True),
        )

    @property
    def _found(self) -> Audit:
        if self._checking.current is None:
            raise WorkbenchError("The check has not finished.")
        return self._checking.current

    async def judge_changed(self) -> None:
        if not self._found.changed:
            raise WorkbenchError("No judged document has changed.")
        task = changed_documents(self._found.changed, self.session.grading.store.judgments)
        self.close()
        await self.app.push_screen(JudgeScreen(self.session, task))

    def move_renamed(self) -> None:
        grading = self.session.grading
        if not (changes := moves(grading.store.judgments, self._found.renamed)):
            raise WorkbenchError("No grade can be moved.")
        grading.do(Step(changes))
        # Each move takes a grade from one id and gives it to another.
        moved = sum(len(change.targets) for change in changes) // 2
        self.notify(f"Moved {count(moved, 'grade')}.")

    def show(self) -> None:
        self.page.write_result(self._checking, self._text)
        super().show()

    def _text(self, found: Audit, width: int) -> Iterator[Line]:
        if not (found.gone or found.changed):
            yield [
                Segment("✓ Every judged document is in the corpus, unchanged.", self.palette.good)
            ]
        queries = self.session.grading.listing.by_id
        renamed = [pair for pair in found.gone if pair[1] in found.renamed]
        gone = [pair for pair in found.gone if pair[1] not in found.renamed]
        for pairs, fate, offer in (
            (found.changed, "on changed documents", "J judges them again"),
            (renamed, "on renamed documents", "m moves them"),
            (gone, "on documents that are gone", "they are kept, and count as not retrieved"),
        ):
            if pairs:
                yield [Segment(f"{count(len(pairs), 'grade')} {fate}", BOLD), Segment(f": {offer}")]
                for query_id, doc_id in pairs:
                    new = f" → {found.renamed[doc_id]}" if doc_id in found.renamed else ""
                    text = queries[query_id].text if query_id in queries else query_id
                    yield [Segment(f"  {doc_id}{new}"), Segment(f"  {text}", DIM)]
                yield []
