"""Why one result is above another: both breakdowns, and where they would swap."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import ClassVar

from rich.segment import Segment
from textual.binding import BindingType

from workbench.evaluation.swaps import swaps
from workbench.progress import Progress
from workbench.ranking.explanation import Explanation
from workbench.session.view import View
from workbench.tui.base import key
from workbench.tui.palette import BOLD, DIM, Line, fit, wrapped
from workbench.tui.screens.dialogs import Sheet
from workbench.tui.screens.tuning import KnobKeys


class AboveScreen(Sheet, KnobKeys):
    """Why is A above B?"""

    BINDINGS: ClassVar[list[BindingType]] = [
        key("left,p", "rival(-1)", "Higher rival", "Compare with a higher result", True, "←"),
        key("right,n", "rival(1)", "Lower rival", "Compare with a lower result", True, "→"),
    ]

    def on_mount(self) -> None:
        rows, cursor = self.session.rows, self.session.cursor
        self._others = [doc_id for doc_id in rows if doc_id != rows[cursor]]
        self._own, self._rival = rows[cursor], max(cursor - 1, 0)
        self._asked: object = None
        self.page.label("Why is A above B?")

    def action_rival(self, step: int) -> None:
        self._rival = max(0, min(self._rival + step, len(self._others) - 1))

    def show(self) -> None:
        view, pair = self.session.view, [self._own, self._others[self._rival]]
        if (asked := (view.search, pair)) != self._asked:
            self._asked = asked
            self._compare(view, pair)
        super().show()

    def _compare(self, view: View, pair: list[str]) -> None:
        ranker, text = view.search.ranker, view.search.text

        def job(_: Progress) -> Callable[[int], Iterator[Line]]:
            view.load(pair)
            explained = ranker.source.explain(text, ranker.setting, pair)
            a, b = sorted(explained, key=lambda e: (e.score, e.doc_id), reverse=True)
            places = swaps(ranker.source, text, ranker.setting, a.doc_id, b.doc_id)
            return partial(self._text, view, a, b, places)

        self.live.errands.run(job, self.write, patient=True)

    def _text(
        self, view: View, a: Explanation, b: Explanation, places: dict[str, list[float]], width: int
    ) -> Iterator[Line]:
        palette, setting, query = self.palette, view.search.ranker.setting, self.session.query
        for name, side in ("A", a), ("B", b):
            passage, rank = view.passages[side.doc_id], view.ranking.ranks.get(side.doc_id, "–")
            badge = palette.grade(query.grades.get(side.doc_id), max(self.session.project.scale))
            title = palette.highlighted(passage.title, view, BOLD) if passage else []
            yield [
                Segment(f"{name} ", palette.accent),
                Segment(f"#{rank:<4}"),
                badge,
                Segment(" "),
                *title,
            ]
        head = f"{'idf':>6}{'A: tf':>9}{'score':>7}{'B: tf':>9}{'score':>7}{'A - B':>9}"
        yield from ([], [fit("term", 16, DIM), Segment(head, DIM)])
        parts = [{term.term: term for term in side.terms} for side in (a, b)]
        for name, term in (parts[0] | parts[1]).items():
            own = [side.get(name) for side in parts]
            cells = "".join(f"{t.tf:9.4g}{t.score:7.2f}" if t else f"{'–':>9}{'–':>7}" for t in own)
            first, second = (t.score if t else 0 for t in own)
            yield [
                fit(name, 16, palette.term(view.terms.get(name, 0)) + BOLD),
                Segment(f"{term.idf:6.2f}{cells}"),
                palette.signed(f"{first - second:+z9.2f}", first - second),
            ]
        total = f"{a.score:16.2f}{b.score:16.2f}{a.score - b.score:+9.2f}"
        yield [fit("total", 22, BOLD), Segment(total, BOLD)]
        lengths = f"{a.length:16g}{b.length:16g}   average {a.average_length:.0f}"
        yield from ([fit("length", 22, DIM), Segment(lengths, DIM)], [])
        if a.score == b.score:
            yield from wrapped("They tie, and ties go by descending id.", width, palette.warning)
        yield [Segment(f"Under {setting}:", DIM)]
        for name in "k1", "b":
            values = " and at ".join(f"{name} = {value:.3g}" for value in places.get(name, ()))
            said = f"They swap at {values}." if values else f"No {name} alone swaps them."
            yield from wrapped(said, width, BOLD if values else DIM)
