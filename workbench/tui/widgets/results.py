"""The ranked list, or all of the query's judgments."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, pairwise

from rich.cells import cell_len
from rich.segment import Segment

from workbench.ranking.lookalikes import distinctions
from workbench.text import count, decimals_to_differ
from workbench.tui.palette import BOLD, DIM, Line, fit, fitted, wrapped
from workbench.tui.widgets.pane import Rows

_SCORE_WIDTH = 6
_NEARBY_ROWS = 20
_ROOM_FOR_SCORES = 44  # the least width at which scores and bars are shown
_ROOM_FOR_TITLE = 40  # what a title keeps before the id is shown beside it


class Results(Rows):
    """The documents that can be graded, two lines each."""

    about = (
        "Each result shows its rank, how far it has moved since the saved setting or the baseline, "
        "its grade (? is unjudged, ~ is inherited from other text, ! marks a text that has changed "
        "since), its score (= marks a tie), and a bar of each term's share."
    )
    HEIGHT = 2
    _found: tuple[object, Mapping[str, int]] = (None, {})

    @property
    def cursor(self) -> int:
        return self.session.cursor

    def go(self, row: int) -> None:
        self.session.select(row)

    def move(self, rows: int) -> None:
        self.session.move(rows)

    def row_at(self, y: int) -> int:
        divider = self._divider
        return (y - 1 if divider is not None and y > divider else y) // self.HEIGHT

    def inputs(self) -> object:
        session = self.session
        loaded = len(session.view.previews), len(session.view.explanations)
        listed = session.all_judged, session.why_empty, session.finding, session.k
        place = session.cursor, session.selected
        return session.view, loaded, listed, place, session.query, session.saved

    def row_start(self, y: int) -> int:
        row = self.row_at(y)
        return y if self._line_of(row) == y else self._line_of(row + 1)

    def paint(self, width: int, top: int, height: int) -> Iterator[Line]:
        session = self.session
        rows = self.rows
        cursor = session.cursor
        self.set_labels()
        session.background.page_size = height // self.HEIGHT + 2
        place = session.view.search.text, cursor, session.all_judged, height
        top = self.follow(place, self._line_of(cursor), self._line_of(len(rows)) + 1)
        if not rows:
            yield from self._empty(width)
            return
        first = self.row_at(top)
        last = min(self.row_at(top + height - 1), len(rows) - 1)
        lines: list[Line] = []
        for row, pair in enumerate(self.row_lines(range(first, last + 1), width), first):
            lines += pair
            if self._divider == self.HEIGHT * (row + 1):
                lines.append([Segment(f" top {session.k} ends ".center(width, "╌"), DIM)])
        if cursor == len(rows) == last + 1:
            lines.append(self.shaded([Segment("That was the last result.", DIM)], width, True))
        yield from lines[top - self._line_of(first) :]

    @property
    def rows(self) -> Sequence[str]:
        return self.session.rows

    def row_lines(self, rows: range, width: int) -> Iterator[list[Line]]:
        """The two lines of each of these rows."""
        session = self.session
        doc_ids = session.rows[rows.start : rows.stop]
        session.background.load(doc_ids)
        ranking = session.view.ranking
        ranks = [ranking.ranks[doc_id] for doc_id in doc_ids if doc_id in ranking.ranks]
        decimals = decimals_to_differ(float(ranking.scores[rank - 1]) for rank in ranks)
        selected = session.selected
        # A result is told apart from those on the screen, and from those just off it.
        nearby = session.rows[max(rows.start - _NEARBY_ROWS, 0) : rows.stop + _NEARBY_ROWS]
        previews = filter(None, map(session.view.previews.get, nearby))
        differences = distinctions((one.document for one in previews), session.shown_fields)
        for doc_id in doc_ids:
            lines = self._row(doc_id, width, decimals, differences.get(doc_id))
            yield [self.shaded(line, width, doc_id == selected) for line in lines]

    def set_labels(self) -> None:
        session = self.session
        view = session.view
        grades = session.query.grades
        ranks = self._judged_ranks()
        missed = sum(grade >= 1 and target not in ranks for target, grade in grades.items())
        graded = f"{len(grades)} graded" + (f", {missed} missed" if missed else "")
        if session.all_judged:
            self.label("All judgments", f"{graded} · a returns")
            return
        found = len(view.ranking)
        parts = []
        if found or grades:
            parts.append(count(found, "result") if found < view.search.depth else f"top {found:,}")
        if grades:
            parts.append(graded)
        title = "Results"
        # On a narrow screen there are no sliders to show the setting.
        if session.other or (self.screen.has_class("-narrow") and session.setting != session.saved):
            title = f"Results of {session.name_of(session.system)}"
        self.label(title, " · ".join(parts))

    def _judged_ranks(self) -> Mapping[str, int]:
        """Where the query's own ranking first has each graded document or stretch."""
        session = self.session
        own = session.view.own
        rules = session.grading.rules(session.query)
        if not (rules.stretches or any("#" in doc_id for doc_id in own.doc_ids[:10])):
            return own.ranks
        if self._found[0] != (own, rules):
            self._found = (own, rules), rules.ranks(own.doc_ids)
        return self._found[1]

    @property
    def _divider(self) -> int | None:
        """The line that marks the end of the top k, if the list goes on past it."""
        session = self.session
        if session.all_judged or len(self.rows) <= session.k:
            return None
        return self.HEIGHT * session.k

    def _line_of(self, row: int) -> int:
        divider = self._divider
        y = self.HEIGHT * row
        return y + 1 if divider is not None and y >= divider else y

    def _empty(self, width: int) -> Iterator[Line]:
        session = self.session
        yield []
        for line in wrapped(session.why_empty, width - 4):
            yield [Segment("  "), *line]
        if session.view.search.text or session.finding:
            return
        to_first = ", or the first query" if session.grading.listing.by_id else ""
        first_keys = {
            "Enter": f"goes to the results{to_first}",
            f"{min(session.scale)} to {max(session.scale)}": "grades a result, and saves at once",
            "[ ] - =": "move k1 and b, and the measures follow",
            "?": "lists every key",
        }
        if session.collection.long_documents(session.setting):
            first_keys["A"] = "then passages, ranks parts of these long documents"
        yield []
        for keys, use in first_keys.items():
            yield [fit(f"  {keys}", 10, self.palette.accent), Segment(use, DIM)]

    def _row(
        self, doc_id: str, width: int, decimals: int, difference: str | None
    ) -> tuple[Line, Line]:
        """`difference` tells the result from one that looks the same. It is "" if only ids do."""
        session = self.session
        palette = self.palette
        view = session.view
        rank = view.ranking.ranks.get(doc_id)
        if rank is None and not session.finding:
            rank = self._judged_ranks().get(doc_id)
        grade = session.grading.rules(session.query).of(doc_id)
        preview = view.previews.get(doc_id)
        judgment = session.query.judgment(doc_id)
        changed = preview and judgment and preview.document.differs_from(judgment.fingerprint)
        head = [
            Segment(f"{rank or '–':>3} ", BOLD if rank and rank <= session.k else DIM),
            self.badge(grade.value if grade else None),
            Segment("!" if changed else "~" if grade and grade.inherited else " ", palette.warning),
        ]
        if width >= _ROOM_FOR_SCORES:
            head += self._score(rank, decimals)
            head += self._bar(doc_id, max(4, min((width - 24) // 5, 12)))
        room = width - 1 - sum(segment.cell_length for segment in head)
        second = [palette.move(view.ranking.ranks.get(doc_id), view.reference.ranks.get(doc_id))]
        if not preview:
            absent = "not in the corpus" if doc_id in view.previews else "…"
            return [*head, fit(doc_id, room, BOLD)], [*second, Segment(absent, palette.warning)]

        label = f" {doc_id} " if room - cell_len(doc_id) >= _ROOM_FOR_TITLE else ""
        title = fitted(palette.highlighted(preview.title, view, BOLD), room - cell_len(label))
        if judgment and judgment.note:
            second.append(Segment(f"✎ {judgment.note}  ", palette.warning))
        if difference:
            second.append(Segment(f"{difference}  "))
        elif not label and (difference == "" or not preview.document.title_field):
            whole = preview.document.whole
            in_title = whole.id if whole and preview.document.title.startswith(whole.id) else ""
            second.append(Segment(f"{doc_id.removeprefix(in_title)}  "))
        for name in session.shown_fields:
            if value := preview.document.brief(name):
                second += [Segment(f"{name} ", DIM), Segment(f"{value[:40]}  ")]
        second += palette.highlighted(preview.snippet, view, DIM)
        return [*head, *title, Segment(label, DIM)], second

    def _score(self, rank: int | None, decimals: int) -> Line:
        if not rank:
            return [Segment("missed ", self.palette.bad)]
        scores = self.session.view.ranking.scores
        score = scores[rank - 1]
        tied = (scores[max(rank - 2, 0) : rank + 1] == score).sum() > 1
        return [
            Segment(f"{score:z{_SCORE_WIDTH}.{decimals}f}", DIM),
            Segment("=" if tied else " ", self.palette.warning),
        ]

    def _bar(self, doc_id: str, cells: int) -> Line:
        """Each term's share, on a scale where the first result fills all the cells."""
        view = self.session.view
        if not view.search.system.tunable:
            return []
        explanation = view.explanations.get(doc_id)
        shares = [share for share in explanation.shares if share.score] if explanation else []
        ends = [0, *accumulate(abs(share.score) for share in shares)]
        first_score = abs(view.ranking.scores[0]) if len(view.ranking) else 0
        full = max(ends[-1], first_score) or 1
        edges = [max(round(cells * end / full), 1) if end else 0 for end in ends]
        line = []
        other_colours = itertools.count(len(set(view.terms.values())))
        for share, (start, end) in zip(shares, pairwise(edges), strict=True):
            colour = view.terms[share.label] if share.label in view.terms else next(other_colours)
            line.append(self.palette.bar(colour, end - start))
        return fitted(line, cells + 1)
