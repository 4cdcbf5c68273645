"""The least that a Textual app can do: repaint the screen, in a few colours, at each key."""

from rich.segment import Segment
from rich.style import Style
from textual.app import App
from textual.strip import Strip
from textual.widget import Widget

STYLES = [Style(color=colour) for colour in ("#6cb6ff", "#f6b860", "#dde3ec")]


class Lines(Widget):
    keys = 0

    def render_line(self, y):
        words = range(self.size.width // 12)
        return Strip(Segment(f"docs {self.keys + x + y:<7}", STYLES[x % 3]) for x in words)


class Bare(App):
    def compose(self):
        yield Lines()

    def on_key(self):
        lines = self.query_one(Lines)
        lines.keys += 1
        lines.refresh()


if __name__ == "__main__":
    Bare().run()
