"""Grades whose documents are gone, changed or renamed, and what can be done about them."""

from collections.abc import Iterator
from typing import ClassVar

from rich.segment import Segment
from textual.binding import BindingType

from workbench.errors import WorkbenchError
from workbench.evaluation.audit import Audit, audit, moves
from workbench.session.grading import Step
from workbench.session.judging_tasks import changed_documents
from workbench.text import count
from workbench.tui.base import key
from workbench.tui.palette import BOLD, DIM, Line
from workbench.tui.screens.dialogs import Sheet
from workbench.tui.screens.judge import JudgeScreen


class CheckScreen(Sheet):
    """Checking the judgments."""

    BINDINGS: ClassVar[list[BindingType]] = [
        key("J", "judge", "Judge changed", "Judge the changed documents again", True),
        key("m", "move", "Move renamed", "Move grades to the documents' new ids", True),
    ]
    _found = Audit([], [], {})

    def on_mount(self) -> None:
        self.page.label("Check")
        self.write(lambda width: [[Segment("Checking…", DIM)]])
        self._check()

    async def action_judge(self) -> None:
        if not self._found.changed:
            raise WorkbenchError("No judged document has changed.")
        work = changed_documents(self._found.changed, self.session.grading.store.judgments)
        self.app.pop_screen()
        await self.app.push_screen(JudgeScreen(work))

    def action_move(self) -> None:
        grading = self.session.grading
        if not (changes := moves(grading.store.judgments, self._found.renamed)):
            raise WorkbenchError("No grade can be moved.")
        grading.do(Step(changes))
        self.notify(f"Moved {count(sum(len(c.targets) for c in changes) // 2, 'grade')}.")
        self._check()

    def _check(self) -> None:
        judgments, source = self.session.grading.store.judgments, self.session.source

        def then(found: Audit) -> None:
            self._found = found
            self.write(lambda width: self._text(found))

        self.live.errands.run(lambda _: audit(judgments, source, renames=True), then, patient=True)

    def _text(self, found: Audit) -> Iterator[Line]:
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
