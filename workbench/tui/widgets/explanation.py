"""Draws an explanation's tree: a table of the terms, with the factors below it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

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


class Row(NamedTuple):
    """A node, with its indented name and a remark on how its score came about."""

    name: str
    node: Node
    remark: str = ""


class ExplanationLines:
    """The lines for one explanation. If it is not `roomy`, each node gets only one."""

    def __init__(
        self, explanation: Explanation, view: View, palette: Palette, width: int, roomy: bool
    ) -> None:
        self._explanation = explanation
        self._view = view
        self._palette = palette
        self._width = width
        self._roomy = roomy
        self._sides, lexical = _split(explanation.tree)
        self._rows = list(_unwrapped(lexical, 0, subtotals=roomy)) if lexical else []
        self._terms = [row for row in self._rows if isinstance(row.node, TermScore)]
        total = lexical.score if lexical else 0
        self._decimals = 2 if abs(total) >= 1 or not total else 4
        self._score_width = self._decimals + 5
        longest = max((cell_len(row.name) for row in self._terms), default=0)
        figures = len(_HEADINGS) + self._score_width + 1
        self._name_width = max(min(width - figures, max(longest + 1, 14)), 6)
        self._bar_width = max(min(width - figures - self._name_width, _LONGEST_BAR), 0)

    def lines(self) -> Iterator[Line]:
        explanation = self._explanation
        if explanation.note:
            yield from wrapped(explanation.note, self._width, self._palette.warning)
        yield from self._side_lines()
        for row in self._rows:
            if self._terms and row is self._terms[0]:
                headings = _HEADINGS + "score".rjust(self._score_width)
                yield [fit(f"{_indent(row)}term", self._name_width, DIM), Segment(headings, DIM)]
            if isinstance(row.node, TermScore):
                yield from self._term(row, row.node)
            else:
                yield from self._other(row)
        if explanation.missing:
            lacks = f"lacks {', '.join(explanation.missing)}"
            yield from wrapped(lacks, self._width, self._palette.bad)

    def _side_lines(self) -> Iterator[Line]:
        """The reranker and both sides of a fusion come first, so that a low pane shows them."""
        fused = [side for side in self._sides if side.weight is not None]
        for side in self._sides:
            if side.weight is None:
                name = fit(side.label, min(cell_len(side.label), self._width // 3), PLAIN)
                score = Segment(f" {side.score:z.4f}  ", BOLD)
                yield fitted([name, score, Segment(side.note, DIM)], self._width)
        room = min(self._width - len(_SIDE_HEADINGS) - 1, _LONGEST_SIDE)
        if fused:
            yield [fit("ranking", room, DIM), Segment(_SIDE_HEADINGS, DIM)]
        for side in fused:
            own = "–" if side.own_score is None else f"{side.own_score:z.4g}"
            figures = Segment(f"{side.rank or '–':>5}{own:>10}")
            yield [fit(side.label, room, PLAIN), figures, Segment(f"{side.score:9.4f}", BOLD)]

    def _term(self, row: Row, term: TermScore) -> Iterator[Line]:
        number = self._view.terms.get(term.term, len(set(self._view.terms.values())))
        highest = max(abs(other.node.score) for other in self._terms) or 1
        yield [
            fit(row.name, self._name_width, self._palette.term(number) + BOLD),
            Segment(f"{term.tf:5.4g}{term.df:7}{term.idf:6.2f}{term.saturation:6.2f}"),
            self._score(term),
            self._palette.bar(number, round(self._bar_width * abs(term.score) / highest)),
        ]
        remarks = [term.note, row.remark]
        if not term.note and len(self._view.search.tuned.setting.searched) > 1:
            remarks[0] = ", ".join(f"{tf:g} in {field}" for field, tf in term.fields.items())
        yield from self._remark(row, "; ".join(filter(None, remarks)))

    def _other(self, row: Row) -> Iterator[Line]:
        room = self._name_width + len(_HEADINGS)
        beside = not self._roomy or cell_len(row.name) + cell_len(row.remark) + 2 <= room
        label = [Segment(row.name, PLAIN if isinstance(row.node, Value) else BOLD)]
        if beside:
            label.append(Segment(f"  {row.remark}", DIM))
        yield [*fitted(label, room), self._score(row.node)]
        if not beside:
            yield from self._remark(row, row.remark)

    def _remark(self, row: Row, text: str) -> Iterator[Line]:
        if text and self._roomy:
            indent = _indent(row) + "  "
            for line in wrapped(text, self._width - len(indent), DIM):
                yield [Segment(indent), *line]

    def _score(self, node: Node) -> Segment:
        return Segment(f"{node.score:z{self._score_width}.{self._decimals}f} ", BOLD)


def _indent(row: Row) -> str:
    return row.name[: len(row.name) - len(row.name.lstrip())]


def _split(tree: Node) -> tuple[list[Side], Node | None]:
    """The other rankings that take part, and the lexical ranker's own tree, if it does."""
    sides = [node for node in (tree, *tree.parts) if isinstance(node, Side)]
    if not sides:
        return [], tree
    breakdown = next((side.breakdown for side in sides if side.breakdown), None)
    deeper, lexical = _split(breakdown) if breakdown else ([], None)
    return sides + deeper, lexical


def _unwrapped(node: Node, depth: int, *, subtotals: bool) -> Iterator[Row]:
    """The parts of a node whose score is shown already, such as in the title."""
    if isinstance(node, Sum):
        for part in node.parts:
            yield from _rows(part, depth, "", subtotals)
    elif isinstance(node, Product):
        first, *factors = node.parts
        yield from _unwrapped(first, depth, subtotals=subtotals)
        if subtotals and isinstance(first, Sum) and len(first.parts) > 1:
            yield Row(f"{'  ' * depth}sum", Value("sum", first.score))
        for factor in factors:
            yield from _rows(factor, depth, "× ", subtotals)
    else:
        yield from _rows(node, depth, "", subtotals)


def _rows(node: Node, depth: int, sign: str, subtotals: bool) -> Iterator[Row]:
    name = f"{'  ' * depth}{sign}{node.label}"
    if isinstance(node, TermScore):
        yield Row(name + (f" ×{node.count}" if node.count > 1 else ""), node)
    elif isinstance(node, Value):
        yield Row(name, node, node.note)
    elif isinstance(node, Best):
        rest = f", plus {node.tie_breaker:g} × the rest" if node.tie_breaker else ""
        yield Row(name, node, f"the best of these{rest}")
        for part in node.parts:
            yield from _rows(part, depth + 1, "", subtotals)
    elif isinstance(node, Product) and (weighted := _weighted_term(node)):
        yield Row(f"{'  ' * depth}{sign}{weighted.name}", weighted.node, weighted.remark)
    else:
        yield Row(name, node)
        yield from _unwrapped(node, depth + 1, subtotals=subtotals)


def _weighted_term(product: Product) -> Row | None:
    """A term that is only multiplied by plain numbers, such as a phrase's weight, takes one row."""
    term, *factors = product.parts
    if not (isinstance(term, TermScore) and all(isinstance(f, Value) for f in factors)):
        return None
    remark = " ".join(f"× {factor.score:.3g} for {factor.label}" for factor in factors)
    repeats = f" ×{term.count}" if term.count > 1 else ""
    return Row(term.label + repeats, replace(term, score=product.score), remark)
