"""Grades whose documents are gone, changed or renamed, and what can be done about them."""

from collections.abc import Iterator

from rich.segment import Segment

from workbench.errors import WorkbenchError
from workbench.evaluation.auditing.audit import Audit, audit, moves
from workbench.session.grading import Step
from workbench.session.judging_tasks import changed_documents
from workbench.session.session import Session
from workbench.text import count
from workbench.tui.palette import BOLD, DIM, Line
from workbench.tui.screens.dialogs import TextDialog
from workbench.tui.screens.judge import JudgeScreen


class CheckScreen(TextDialog):
    """Lists the grades that no longer fit the corpus, by what became of their texts."""

    KEYS = ("Checking the judgments", "Leaving")

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Check")
        self._checking = self.derive(
            "Checking",
            lambda: (session.grading.store.judgments, session.collection),
            lambda judgments, collection, _: audit(judgments, collection),
        )

    @property
    def _found(self) -> Audit:
        if self._checking.current is None:
            raise WorkbenchError("The check has not finished.")
        return self._checking.current

    async def judge_changed(self) -> None:
        if not self._found.changed:
            raise WorkbenchError("No judged document has changed.")
        task = changed_documents(self._found.changed, self.session.grading.listing.judgments)
        self.close()
        await self.app.push_screen(JudgeScreen(self.session, task))

    def move_renamed(self) -> None:
        grading = self.session.grading
        if not (changes := moves(grading.store.judgments, self._found)):
            raise WorkbenchError("No grade can be moved.")
        moved = len(self._found.moved) + len(self._found.shifted)
        grading.do(Step(changes))
        self.notify(f"Moved {count(moved, 'grade')}.")

    def show(self) -> None:
        self.page.write_result(self._checking, self._text)
        super().show()

    def _text(self, found: Audit, width: int) -> Iterator[Line]:
        if not (found.gone or found.changed or found.moved or found.lost):
            message = "✓ Every judged document is in the corpus, unchanged."
            yield [Segment(message, self.palette.good)]
        queries = self.session.grading.listing.by_id
        for pairs, fate, offer in (
            (found.replaced, "on replaced texts", "the new text is unjudged, and J asks for it"),
            (found.edited, "on edited documents", "they still count, and J judges them again"),
            (list(found.moved), "on renamed documents", "they count there, and m saves the ids"),
            (found.gone, "on documents that are gone", "they are kept, and count as not retrieved"),
            (list(found.lost), "on text that was not found", "they are kept, and count as missed"),
        ):
            if pairs:
                yield [Segment(f"{count(len(pairs), 'grade')} {fate}", BOLD), Segment(f": {offer}")]
                for query_id, doc_id in pairs:
                    new_id = found.moved.get((query_id, doc_id))
                    ids = doc_id if new_id is None else f"{doc_id} → {new_id}"
                    if words := found.lost.get((query_id, doc_id)):
                        ids += f" “{' '.join(words.split())[:40]}”"
                    text = queries[query_id].text if query_id in queries else query_id
                    yield [Segment(f"  {ids}"), Segment(f"  {text}", DIM)]
                yield []
