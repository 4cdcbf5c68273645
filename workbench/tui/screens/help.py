"""The keys of the current screen, taken from its bindings."""

from collections.abc import Iterator, Mapping

from rich.segment import Segment
from textual.binding import Binding
from textual.dom import DOMNode
from textual.screen import Screen

from workbench.tui.palette import BOLD, DIM, Line, Palette, fit, wrapped
from workbench.tui.screens.dialogs import Sheet


def groups(screen: Screen[object]) -> Iterator[tuple[str, DOMNode, list[Binding]]]:
    """The focused pane's keys and then the screen's, under the first line of each class's doc."""
    for node in filter(None, (screen.focused, screen)):
        for cls in type(node).__mro__:
            own = [
                b
                for b in vars(cls).get("BINDINGS", ())
                if isinstance(b, Binding) and b.tooltip and b.key != "0"
            ]
            if own and cls.__module__.startswith("workbench"):
                heading = (cls.__doc__ or "Here").partition("\n")[0].rstrip(".")
                yield heading if node is screen else "In this pane", node, own


def help_sheet(screen: Screen[object], palette: Palette, scale: Mapping[int, str]) -> Sheet:
    about, keys = getattr(screen.focused, "ABOUT", ""), list(groups(screen))

    def text(width: int) -> Iterator[Line]:
        yield from wrapped(about or "Type a query; Enter or Down goes to its results.", width)
        last = ""
        for heading, _, bindings in sorted(keys, key=lambda group: group[1] is not screen):
            if heading != last:
                yield from ([], [Segment(last := heading, BOLD)])
            rows = [(key_names(screen, binding), binding.tooltip) for binding in bindings]
            if heading == "Grading":
                rows[:0] = [
                    (str(g), f"Grade as {label}, and move on") for g, label in scale.items()
                ]
            for names, tooltip in rows:
                yield [fit(f"  {names}", 13, palette.accent), Segment(tooltip)]
        yield from (
            [],
            *wrapped("Ctrl+P finds any action by name, and changes the theme.", width, DIM),
        )

    return Sheet("Help", text)


def key_names(screen: Screen[object], binding: Binding) -> str:
    each = Binding.make_bindings([binding])
    return " ".join(dict.fromkeys(map(screen.app.get_key_display, each)))
