"""A pane's border, titles, padding and scroll bar, as its style sheet gives them.

Textual draws these too, but it takes several times as long a line, and draws every line again
when a title changes.
"""

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from textual.color import Color
from textual.strip import Strip
from textual.widget import Widget

from workbench.tui.palette import Line, fit, fitted


class Frame:
    """Turns lines into whole strips of a widget, for as long as its size and styles stay."""

    def __init__(self, widget: Widget) -> None:
        styles = widget.styles
        _, background = widget.background_colors
        self.size = widget.region.size
        self.top = styles.gutter.top  # the first line of the content
        self.content_height = widget.size.height
        self._content_width = widget.scrollable_content_region.width
        self._base = widget.rich_style
        self._background = background
        self._filters = widget.get_line_filters()
        self._styles: dict[Style | None, Style | None] = {}

        def style(colour: Color) -> Style:
            return Style(color=(background + colour).rich_color)

        edge_type, edge_colour = styles.border_top
        self.has_border = bool(edge_type)
        self._edge = style(edge_colour)
        self._title = style(styles.border_title_color) + styles.border_title_style
        self._subtitle = style(styles.border_subtitle_color)
        side = [Segment("│", self._edge)] if self.has_border else []
        right_padding = self.size.width - styles.gutter.left - self._content_width - len(side)
        self._left = [*side, *self._blank(styles.padding.left)]
        self._right = [*self._blank(right_padding), *side]
        thumb = [Segment("┃", self._title)] if self.has_border else []
        self._right_with_thumb = [*self._blank(right_padding), *thumb]

    def content(self, line: Line, *, thumb: bool) -> Strip:
        right = self._right_with_thumb if thumb else self._right
        return self._strip([*self._left, *fitted(line, self._content_width), *right])

    def top_edge(self, title: str) -> Strip:
        label = self._label(title)
        rule = "─" * (self.size.width - 3 - cell_len(label))
        return self._edge_line("╭─", Segment(label, self._title), f"{rule}╮")

    def bottom_edge(self, subtitle: str) -> Strip:
        label = self._label(subtitle)
        rule = "─" * (self.size.width - 3 - cell_len(label))
        return self._edge_line(f"╰{rule}", Segment(label, self._subtitle), "─╯")

    def _edge_line(self, before: str, label: Segment, after: str) -> Strip:
        segments = Segment(before, self._edge), label, Segment(after, self._edge)
        return self._strip(Segment.adjust_line_length(list(segments), self.size.width))

    def _label(self, text: str) -> str:
        room = self.size.width - 6
        return f" {fit(text, room).text.rstrip()} " if text and room > 0 else ""

    def _blank(self, width: int) -> Line:
        return [Segment(" " * width)] if width > 0 else []

    def _strip(self, line: Line) -> Strip:
        segments = [Segment(text, self._final(style)) for text, style, _ in line if text]
        return Strip(segments, self.size.width)

    def _final(self, style: Style | None) -> Style | None:
        """On the widget's colours, and through the app's filters, such as that for NO_COLOR."""
        if style not in self._styles:
            segments = [Segment(" ", self._base + style)]
            for line_filter in self._filters:
                segments = line_filter.apply(segments, self._background)
            self._styles[style] = segments[0].style
        return self._styles[style]
