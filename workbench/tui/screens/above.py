"""Why one result is above another: both breakdowns, and where they would swap."""

from collections.abc import Iterator

from rich.cells import cell_len
from rich.segment import Segment

from workbench.errors import WorkbenchError
from workbench.session.rivals import Rivals, Share, compare_rivals
from workbench.session.session import Session
from workbench.session.sliders import sliders
from workbench.settings.syntax import short_name
from workbench.text import decimals_to_differ
from workbench.tui.palette import BOLD, DIM, Line, fit, wrapped
from workbench.tui.screens.dialogs import TextDialog

_FIGURES_WIDTH = 44


class AboveScreen(TextDialog):
    """Compares the selected result with a rival, at first the one above it."""

    KEYS = ("Why is A above B?", "The setting", "Leaving")

    def __init__(self, session: Session) -> None:
        if session.other:
            raise WorkbenchError(f"{session.other.name} gives no reasons for its order.")
        if len(session.rows) < 2:
            raise WorkbenchError("That takes two results.")
        own = session.target()
        super().__init__(session, "Why is A above B?")
        self._others = [doc_id for doc_id in session.rows if doc_id != own]
        self._rival = max(session.cursor - 1, 0)
        self._comparing = self.derive(
            "Comparing", lambda: (session.view, [own, self._others[self._rival]]), compare_rivals
        )

    def step(self, rows: int) -> None:
        self._rival = max(0, min(self._rival + rows, len(self._others) - 1))

    def show(self) -> None:
        self.page.write_result(self._comparing, self._text)
        super().show()

    def _text(self, rivals: Rivals, width: int) -> Iterator[Line]:
        yield from self._titles(rivals)
        yield []
        yield from self._table(rivals, width)
        yield []
        for name, side in ("A", rivals.a), ("B", rivals.b):
            if side.note:
                yield from wrapped(f"{name}: {side.note}", width, self.palette.warning)
        if rivals.a.score == rivals.b.score:
            yield from wrapped(
                "They tie, and ties go by descending id.", width, self.palette.warning
            )
        yield from self._swaps(rivals, width)

    def _titles(self, rivals: Rivals) -> Iterator[Line]:
        view = rivals.view
        for name, side in ("A", rivals.a), ("B", rivals.b):
            preview = view.previews[side.doc_id]
            yield [
                Segment(f"{name} ", self.palette.accent),
                Segment(f"#{view.ranking.ranks.get(side.doc_id, '–'):<4}"),
                self.page.badge(self.session.grading.value(self.session.query, side.doc_id)),
                Segment(" "),
                *(self.palette.highlighted(preview.title, view, BOLD) if preview else []),
            ]

    def _table(self, rivals: Rivals, width: int) -> Iterator[Line]:
        view, a, b, _ = rivals
        shares = rivals.shares
        decimals = decimals_to_differ([a.score, b.score])
        longest = max((cell_len(label) + 2 for label in (*shares, *rivals.factors)), default=0)
        name_width = max(min(longest + 1, width - _FIGURES_WIDTH), 8)

        def cells(share: Share | None) -> str:
            if share is None:
                return f"{'–':>8}{'–':>9}"
            return f"{share.detail:>8}{share.score:z9.{decimals}f}"

        def difference(gap: float) -> Segment:
            return self.palette.signed(f"{gap:+z10.{decimals}f}", gap)

        headings = f"{'A: tf':>8}{'score':>9}{'B: tf':>8}{'score':>9}{'A - B':>10}"
        yield [fit("", name_width), Segment(headings, DIM)]
        for label, (of_a, of_b) in shares.items():
            style = self.palette.term(view.terms[label]) + BOLD if label in view.terms else BOLD
            gap = (of_a.score if of_a else 0) - (of_b.score if of_b else 0)
            yield [
                fit(label, name_width, style),
                Segment(cells(of_a) + cells(of_b)),
                difference(gap),
            ]
        for label, (for_a, for_b) in rivals.factors.items():
            ratio = f"× {for_a / for_b:.{decimals}f}" if for_b else ""
            yield [
                fit(f"× {label}", name_width, BOLD),
                Segment(f"{for_a:17.{decimals}f}{for_b:17.{decimals}f}"),
                self.palette.signed(ratio.rjust(10), for_a - for_b),
            ]
        totals = f"{a.score:17.{decimals}f}{b.score:17.{decimals}f}"
        yield [fit("total", name_width, BOLD), Segment(totals, BOLD), difference(a.score - b.score)]
        if a.length or b.length:
            lengths = f"{a.length:17g}{b.length:17g}   average {a.average_length:.0f}"
            yield [fit("length", name_width, DIM), Segment(lengths, DIM)]

    def _swaps(self, rivals: Rivals, width: int) -> Iterator[Line]:
        on_sliders = {slider.key for slider in sliders(self.session)}
        swaps = {key: values for key, values in rivals.swaps.items() if key in on_sliders}
        for key, values in swaps.items():
            if values:
                places = " and at ".join(f"{short_name(key)} = {value:.3g}" for value in values)
                yield from wrapped(f"They swap at {places}.", width, BOLD)
        if powerless := [short_name(key) for key, values in swaps.items() if not values]:
            yield from wrapped(f"No {' or '.join(powerless)} alone swaps them.", width, DIM)
