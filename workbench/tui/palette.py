"""Lines of styled text. They are never parsed as markup, so users' text stays text."""

from collections.abc import Iterable
from functools import lru_cache

from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual.color import Color, Gradient

from workbench.session.highlights import Marked
from workbench.session.view import View
from workbench.text import printable

Line = list[Segment]

PLAIN = Style()
BOLD = Style(bold=True)
DIM = Style(dim=True)
_GLYPHS = "▇▄▆▂▅▃"  # terms differ in height as well as in colour
_ON_DARK = ("#6cb6ff", "#f6b860", "#c9a0ff", "#5fd7c0", "#ff8fb3", "#c3dd6b")
_ON_LIGHT = ("#0b62c4", "#a85a00", "#7b3fd1", "#00796b", "#c2185b", "#5c7000")
_HEAT_ON_DARK = ("#16202e", "#1d4468", "#24788f", "#58b7a4", "#c5ecd0")
_HEAT_ON_LIGHT = ("#eef3f4", "#b9dfd6", "#62b3b4", "#2a7aa0", "#173f73")
HEAT_LEVELS = 8
_CONSOLE = Console(color_system=None)


class Palette:
    """The styles that panes draw with under one theme, and the small marks that they share."""

    def __init__(self, variables: dict[str, str], dark: bool) -> None:
        def colour(name: str) -> Color:
            return Color.parse(variables[name])

        def text(name: str) -> Style:
            return Style(color=colour(f"text-{name}").rich_color)

        self.good = text("success")
        self.bad = text("error")
        self.warning = text("warning")
        self.accent = text("primary") + BOLD
        back = colour("background")
        self.cursor = Style(bgcolor=back.blend(colour("primary"), 0.22).rich_color)
        self.resting = Style(bgcolor=back.blend(colour("foreground"), 0.06).rich_color)
        self.faint = Style(color=back.blend(colour("foreground"), 0.25).rich_color)
        self._terms = [Style(color=c) for c in (_ON_DARK if dark else _ON_LIGHT)]
        self._matches = [style + Style(bold=True, dim=False) for style in self._terms]
        self.marked = _badge("#f6b860")
        ramp = Gradient.from_colors(*(_HEAT_ON_DARK if dark else _HEAT_ON_LIGHT))
        self.heat = [_filled(ramp.get_color(n / (HEAT_LEVELS - 1))) for n in range(HEAT_LEVELS)]

    def term(self, number: int) -> Style:
        return self._terms[number % len(self._terms)]

    def bar(self, number: int, length: int) -> Segment:
        return Segment(_GLYPHS[number % len(_GLYPHS)] * length, self.term(number))

    def grade(self, grade: float | None, top: float) -> Segment:
        """A grade's badge, three cells wide. `top` is the highest grade of the scale."""
        if grade is None:
            return Segment(" ? ", DIM)
        if grade <= 0:
            return Segment(f"{grade:^3g}", _badge("#8a8f98"))
        return Segment(f"{grade:^3.3g}", _relevant_badge(min(grade / max(top, 1), 1)))

    def signed(self, text: str, change: float) -> Segment:
        """Text in the colour of a gain or a loss."""
        if abs(change) < 1e-9:
            return Segment(text, DIM)
        return Segment(text, self.good if change > 0 else self.bad)

    def move(self, rank: int | None, before: int | None) -> Segment:
        """How far a result has moved, in four cells."""
        if rank is None or rank == before:
            return Segment("    ", PLAIN)
        if before is None:
            return Segment("new ", self.good)
        arrow = "▲" if rank < before else "▼"
        places = abs(before - rank)
        mark = f"{arrow}{places if places < 100 else arrow}"
        return self.signed(f"{mark:>3}".ljust(4), before - rank)

    def highlighted(self, marked: Marked, view: View, style: Style = PLAIN) -> Line:
        text, tokens = marked
        line = []
        done = 0
        for start, end, term in tokens:
            if end > done:  # n-grams overlap
                line.append(Segment(text[done:start], style))
                line.append(Segment(text[max(start, done) : end], self._match(view, term)))
                done = end
        return [*line, Segment(text[done:], style)]

    def _match(self, view: View, term: str) -> Style:
        return self._matches[view.terms[term] % len(self._matches)]


@lru_cache(maxsize=64)
def _badge(colour: str) -> Style:
    return Style(color="#10141a", bgcolor=colour, bold=True)


@lru_cache(maxsize=64)
def _relevant_badge(share: float) -> Style:
    """From yellow for the least relevant to green for the most."""
    return _badge(Color.parse("#d9b44a").blend(Color.parse("#35c46a"), share).hex)


def _filled(colour: Color) -> Style:
    """A background, with text that can be read on it."""
    return Style(color="#10141a" if colour.brightness > 0.5 else "#dde3ec", bgcolor=colour.hex)


def wrapped(text: str, width: int, style: Style = PLAIN) -> list[Line]:
    lines = Text(printable(text, lines=True)).wrap(_CONSOLE, max(width, 2))
    return [[Segment(line.plain, style)] for line in lines]


def fit(text: str, width: int, style: Style = PLAIN) -> Segment:
    """Exactly `width` cells."""
    return Segment("".join(part.text for part in fitted([Segment(text)], width)), style)


def fitted(line: Iterable[Segment], width: int) -> Line:
    """Padded to `width` cells, or cut with an ellipsis."""
    result = []
    left = max(width, 0)
    for text, style, _ in line:
        # Only the start of a long text can show. A cell may take several combining characters.
        text = printable(text[: 8 * left + 8])
        size = len(text) if text.isascii() else cell_len(text)
        if size > left:
            result.append(Segment(set_cell_size(text, max(left - 1, 0)) + "…"[:left], style))
            left = 0
            break
        result.append(Segment(text, style))
        left -= size
    result.append(Segment(" " * left, PLAIN))
    return result


def spread(left: Line, right: Line, width: int) -> Line:
    """One line with text at both ends. The left gives way."""
    return [*fitted(left, width - sum(segment.cell_length for segment in right)), *right]


def number(value: float, signed: bool = False) -> str:
    """A measure's value: three decimals, or a count."""
    decimals = 0 if isinstance(value, int) or abs(value) >= 100 else 3
    return f"{value:{'+' if signed else ''}z.{decimals}f}"


def score_text(score: float) -> str:
    """One score alone. Fused scores are small, and need more decimals."""
    return f"{score:z.2f}" if abs(score) >= 1 else f"{score:z.4f}"
