"""Panes paint their own lines, and repaint only those that changed."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial
from itertools import islice
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar, cast

from rich.segment import Segment
from textual import events
from textual.geometry import Region, Size
from textual.reactive import reactive
from textual.scroll_view import ScrollView
from textual.strip import Strip

from workbench.session.jobs import Job
from workbench.session.session import Session
from workbench.tui.palette import DIM, Line, Palette, fitted, wrapped
from workbench.tui.widgets.frame import Frame

if TYPE_CHECKING:
    from workbench.tui.app import WorkbenchApp

T = TypeVar("T")


class Pane(ScrollView, can_focus=False, inherit_bindings=False):
    """A part of a screen that draws the session. A subclass gives its lines in `paint`.

    If it has an `about`, the help starts with that while it has the focus.
    """

    KEYS: ClassVar[tuple[str, ...]] = ()  # headings in the table of keys, while it has the focus
    virtual_size = reactive(Size(0, 0), repaint=False)  # without Textual's new layout of the screen

    def __init__(self, *, classes: str = "") -> None:
        self._frame: Frame | None = None
        self._strips: dict[int, Strip] = {}  # by line of the whole widget, its border included
        self._lines: list[Line] = []
        self._titles = "", ""
        self._thumb = range(0)  # the rows of the scroll bar's handle
        self._painted_for: object = None
        super().__init__(classes=classes)

    @cached_property
    def workbench(self) -> "WorkbenchApp":
        return cast("WorkbenchApp", self.app)

    @cached_property
    def session(self) -> Session:
        return self.workbench.session

    @property
    def palette(self) -> Palette:
        return self.workbench.palette

    def badge(self, grade: float | None) -> Segment:
        return self.palette.grade(grade, max(self.session.scale))

    @property
    def width(self) -> int:
        return self.scrollable_content_region.width

    def paint(self, width: int, top: int, height: int) -> Iterable[Line]:
        """The lines from `top` on. Any past `height` are ignored."""
        raise NotImplementedError

    def inputs(self) -> object:
        """All of the session that `paint` reads, if it is worth skipping while that stays."""
        return None

    def show(self) -> None:
        if not (self.display and (width := self.width)):
            return
        height = self.size.height
        inputs = self.inputs()
        state = inputs, width, height, self.scroll_y, self.has_focus, self.palette
        if inputs is not None and state == self._painted_for:
            return
        lines = list(islice(self.paint(width, round(self.scroll_y), height), height))
        self._painted_for = state
        old = self._lines
        self._lines = lines
        changed = [y for y in range(height) if lines[y : y + 1] != old[y : y + 1]]
        old_thumb = self._thumb
        self._thumb = _thumb(round(self.scroll_y), height, self.virtual_size.height)
        self._repaint(list({*changed, *(set(old_thumb) ^ set(self._thumb))}))

    def label(self, title: str, subtitle: str = "") -> None:
        """Set the texts in the top and the bottom border."""
        old_title, old_subtitle = self._titles
        self._titles = title, subtitle
        if title != old_title:
            self._repaint([-1])
        if subtitle != old_subtitle and self._frame:
            self._repaint([self._frame.content_height])

    def extent(self, lines: int) -> None:
        self.virtual_size = Size(0, lines)

    def refresh(self, *regions: Region, **options: Any) -> Self:
        if not regions:  # Textual asks for this when a style has changed
            self._frame = None
        return super().refresh(*regions, **options)

    def render_lines(self, crop: Region) -> list[Strip]:
        if self._frame is None or self._frame.size != self.region.size:
            self._frame = Frame(self)
            self._strips.clear()
        for y in crop.line_range:
            if y not in self._strips:
                self._strips[y] = self._strip(self._frame, y)
        strips = [self._strips[y] for y in crop.line_range]
        if crop.width == self._frame.size.width:
            return strips
        return [strip.crop(*crop.column_span) for strip in strips]

    def _strip(self, frame: Frame, y: int) -> Strip:
        title, subtitle = self._titles
        if frame.has_border and y == 0:
            return frame.top_edge(title)
        if frame.has_border and y == frame.size.height - 1:
            return frame.bottom_edge(subtitle)
        row = y - frame.top
        line = self._lines[row] if 0 <= row < len(self._lines) else []
        return frame.content(line, thumb=row in self._thumb)

    def _repaint(self, rows: list[int]) -> None:
        """The rows count from the first line of the content."""
        if not (rows and self._frame):
            return
        for row in rows:
            self._strips.pop(self._frame.top + row, None)
        # Whole lines, borders and all, need no cutting.
        left = -self.gutter.left
        self.refresh(*(Region(left, row, self._frame.size.width, 1) for row in rows))

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self.show()

    def on_mouse_down(self, event: events.MouseDown) -> None:
        """The right border is the scroll bar."""
        if self._thumb and self.allow_vertical_scroll and event.x == self.outer_size.width - 1:
            self.capture_mouse()
            self._drag(event)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self.allow_vertical_scroll and self.app.mouse_captured is self:
            self._drag(event)

    def on_mouse_up(self) -> None:
        self.release_mouse()

    def _drag(self, event: events.MouseEvent) -> None:
        share = event.get_content_offset_capture(self).y / max(self.size.height - 1, 1)
        self.scroll_to(y=round(share * self.max_scroll_y), animate=False, immediate=True)

    def on_resize(self) -> None:
        self.show()

    def on_focus(self) -> None:
        self.show()

    def on_blur(self) -> None:
        self.show()


def _thumb(top: int, height: int, lines: int) -> range:
    if lines <= height:
        return range(0)
    size = max(round(height * height / lines), 1)
    start = round((height - size) * top / (lines - height))
    return range(start, start + size)


class Painted(Pane):
    """The lines that a function gives for its width. A `brief` grows to fit them."""

    def __init__(self, lines: Callable[[int], Iterable[Line]], *, classes: str = "") -> None:
        super().__init__(classes=classes)
        self._give = lines

    def paint(self, width: int, top: int, height: int) -> list[Line]:
        lines = list(self._give(width))
        if self.has_class("brief"):
            self.styles.height = max(len(lines), 2) + self.styles.gutter.height
        return lines


class Page(Pane, can_focus=True):
    """Text that scrolls. It is laid out only a little further than it has been read."""

    KEYS = ("In a text",)

    def __init__(self, *, classes: str = "") -> None:
        super().__init__(classes=classes)
        self._text: Callable[[int], Iterable[Line]] = lambda width: ()
        self._key: object = None
        self._laid: tuple[int, list[Line], Iterator[Line]] | None = None

    def write(self, key: object, text: Callable[[int], Iterable[Line]], top: bool = True) -> None:
        """Show what `text` gives for a width, unless `key` says that it is there already."""
        if key != self._key:
            self._key = key
            self._text = text
            self._laid = None
            if top and self.scroll_y:
                self.scroll_to(y=0, animate=False, immediate=True)

    def write_result(self, job: Job[T], text: Callable[[T, int], Iterable[Line]]) -> None:
        """Show a job's last value by way of `text`, or else its error, or that it is running."""
        value = job.value
        if value is not None:
            self.write(id(value), partial(text, value), top=False)
        else:
            message = job.error or f"{job.name}…"
            style = self.palette.bad if job.error else DIM
            self.write(message, lambda width: wrapped(message, width, style))

    def paint(self, width: int, top: int, height: int) -> list[Line]:
        if not self._laid or self._laid[0] != width:
            self._laid = width, [], iter(self._text(width))
        _, lines, rest = self._laid
        ahead = 300 if self.has_focus else 1
        lines += islice(rest, max(top + height + ahead - len(lines), 0))
        self.extent(len(lines))
        return lines[top:]

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._laid = None

    def scroll_lines(self, lines: float) -> None:
        self.scroll_to(y=self.scroll_y + lines, animate=False, immediate=True)

    async def scroll_pages(self, pages: float) -> None:
        await self.screen.wait_for_refresh()  # a page's height is known after the layout
        self.scroll_lines(pages * max(self.size.height - 1, 1))


class Rows(Pane, can_focus=True):
    """A list with a cursor."""

    KEYS: ClassVar[tuple[str, ...]] = ("In a list",)
    HEIGHT: ClassVar[int] = 1  # of a row
    _followed: object = None

    @property
    def cursor(self) -> int:
        raise NotImplementedError

    def go(self, row: int) -> None:
        """Put the cursor on a row, or on the nearest that exists."""
        raise NotImplementedError

    def row_at(self, y: int) -> int:
        return y // self.HEIGHT

    def row_start(self, y: int) -> int:
        """The first line from `y` on at which a row starts."""
        return y

    def follow(self, place: object, y: int, lines: int) -> int:
        """Scroll to the cursor's line `y` if its `place` has changed. Returns the top line."""
        self.extent(lines)
        top = round(self.scroll_y)
        height = self.size.height
        if place != self._followed:
            self._followed = place
            margin = self.HEIGHT if height >= 4 * self.HEIGHT else 0
            top = min(max(top, y + self.HEIGHT + margin - height), y - margin)
            top = self.row_start(top)
        top = max(0, min(top, lines - height))
        if top != self.scroll_y:
            self.set_scroll(None, top)
            self.scroll_target_y = top
        return top

    def shaded(self, line: Line, width: int, selected: bool) -> Line:
        if not selected:
            return [Segment(" "), *line]
        back = self.palette.cursor if self.has_focus else self.palette.resting
        return list(
            Segment.apply_style(fitted([Segment("▌", self.palette.accent), *line], width), back)
        )

    def move(self, rows: int) -> None:
        self.go(self.cursor + rows)

    async def move_pages(self, pages: int) -> None:
        await self.screen.wait_for_refresh()  # a page's height is known after the layout
        self.move(pages * max(self.size.height // self.HEIGHT - 1, 1))

    def on_click(self, event: events.Click) -> None:
        if offset := event.get_content_offset(self):
            self.go(self.row_at(offset.y + round(self.scroll_y)))
            self.workbench.update()
            if event.chain == 2:
                self.workbench.press("enter")
