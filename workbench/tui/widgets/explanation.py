"""Draws an explanation's tree: a table of the terms, with sums and products indented."""

from collections.abc import Iterator

from rich.cells import cell_len
from rich.segment import Segment

from workbench.ranking.explanation import (
    Best,
    Explanation,
    Node,
    Product,
    Side,
    Sum,
    TermScore,
    Value,
)
from workbench.session.view import View
from workbench.tui.palette import BOLD, DIM, PLAIN, Line, Palette, fit, fitted, wrapped

_HEADINGS = f"{'tf':>5}{'df':>7}{'idf':>6}{'sat':>6}"
_SIDE_HEADINGS = f"{'rank':>5}{'score':>10}{'share':>9}"
_LONGEST_BAR = 16
_LONGEST_SIDE = 28


class Breakdown:
    """The lines for one explanation. If it is not `roomy`, it leaves out what says least."""

    def __init__(
        self, explanation: Explanation, view: View, palette: Palette, width: int, roomy: bool
    ) -> None:
        self._explanation = explanation
        self._view = view
        self._palette = palette
        self._width = width
        self._roomy = roomy
        self._sides, lexical = _split(explanation.tree)
        self._rows = list(_rows(lexical)) if lexical else []
        total = lexical.score if lexical else 0
        self._decimals = 2 if abs(total) >= 1 or not total else 4
        self._score_width = self._decimals + 5
        names = [name for name, node in self._rows if isinstance(node, TermScore)]
        longest = max(map(cell_len, names), default=0)
        figures = len(_HEADINGS) + self._score_width + 1
        self._name_width = max(min(width - figures, longest + 1), 6)
        self._bar_width = max(min(width - figures - self._name_width, _LONGEST_BAR), 0)

    def lines(self) -> Iterator[Line]:
        explanation = self._explanation
        if explanation.note:
            yield from wrapped(explanation.note, self._width, self._palette.warning)
        yield from self._side_lines()
        if any(isinstance(node, TermScore) for _, node in self._rows):
            headings = _HEADINGS + "score".rjust(self._score_width)
            yield [fit("term", self._name_width, DIM), Segment(headings, DIM)]
        for name, node in self._rows:
            if isinstance(node, TermScore):
                yield from self._term(name, node)
            else:
                yield from self._other(name, node)
        if explanation.missing:
            lacks = f"lacks {', '.join(explanation.missing)}"
            yield from wrapped(lacks, self._width, self._palette.bad)

    def _side_lines(self) -> Iterator[Line]:
        """The reranker and both sides of a fusion come first, so that a low pane shows them."""
        room = min(self._width - len(_SIDE_HEADINGS) - 1, _LONGEST_SIDE)
        fused = [side for side in self._sides if side.weight is not None]
        for side in self._sides:
            if side.weight is None:
                name = fit(side.label, min(cell_len(side.label), self._width // 3), PLAIN)
                score = Segment(f" {side.score:z.4f}  ", BOLD)
                yield fitted([name, score, Segment(side.note, DIM)], self._width)
        if fused:
            yield [fit("ranking", room, DIM), Segment(_SIDE_HEADINGS, DIM)]
        for side in fused:
            own = "–" if side.own_score is None else f"{side.own_score:z.4g}"
            figures = Segment(f"{side.rank or '–':>5}{own:>10}")
            yield [fit(side.label, room, PLAIN), figures, Segment(f"{side.score:9.4f}", BOLD)]

    def _term(self, name: str, term: TermScore) -> Iterator[Line]:
        number = self._view.terms.get(term.term, 0)
        highest = max(abs(node.score) for _, node in self._rows if isinstance(node, TermScore))
        yield [
            fit(name, self._name_width, self._palette.term(number) + BOLD),
            Segment(f"{term.tf:5.4g}{term.df:7}{term.idf:6.2f}{term.saturation:6.2f}"),
            self._score(term),
            self._palette.bar(number, round(self._bar_width * abs(term.score) / (highest or 1))),
        ]
        if term.note:
            yield from self._remark(name, term.note)
        elif self._roomy and term.fields and len(self._view.search.tuned.setting.searched) > 1:
            counts = (f"{tf:g} in {field}" for field, tf in term.fields.items())
            yield from self._remark(name, ", ".join(counts))

    def _other(self, name: str, node: Node) -> Iterator[Line]:
        room = self._name_width + len(_HEADINGS)
        note = node.note if isinstance(node, Value) else _operation(node)
        beside = cell_len(name) + cell_len(note) + 2 <= room
        label = [Segment(name, PLAIN if isinstance(node, Value) else BOLD)]
        if beside:
            label.append(Segment(f"  {note}", DIM))
        yield [*fitted(label, room), self._score(node)]
        if note and not beside:
            yield from self._remark(name, note)

    def _remark(self, name: str, text: str) -> Iterator[Line]:
        indent = " " * (len(name) - len(name.lstrip()) + 2)
        for line in wrapped(text, self._width - len(indent), DIM):
            yield [Segment(indent), *line]

    def _score(self, node: Node) -> Segment:
        return Segment(f"{node.score:z{self._score_width}.{self._decimals}f} ", BOLD)


def _split(tree: Node) -> tuple[list[Side], Node | None]:
    """The other rankings that take part, and the lexical ranker's own tree, if it does."""
    sides = [node for node in (tree, *tree.parts) if isinstance(node, Side)]
    if not sides:
        return [], tree
    breakdown = next((side.breakdown for side in sides if side.breakdown), None)
    deeper, lexical = _split(breakdown) if breakdown else ([], None)
    return sides + deeper, lexical


def _rows(tree: Node) -> Iterator[tuple[str, Node]]:
    """Each node with its indented name. The title gives the total, so a top sum needs no row."""
    if isinstance(tree, Sum):
        for part in tree.parts:
            yield from _subtree(part, 0, "")
    else:
        yield from _subtree(tree, 0, "")


def _subtree(node: Node, depth: int, sign: str) -> Iterator[tuple[str, Node]]:
    repeats = f" ×{node.count}" if isinstance(node, TermScore) and node.count > 1 else ""
    yield f"{'  ' * depth}{sign}{node.label}{repeats}", node
    for number, part in enumerate(node.parts):
        yield from _subtree(part, depth + 1, "× " if isinstance(node, Product) and number else "")


def _operation(node: Node) -> str:
    if isinstance(node, Best):
        return f"the best + {node.tie_breaker:g} × the rest" if node.tie_breaker else "the best of"
    return "product of" if isinstance(node, Product) else "sum of"
