"""The table of keys. A screen or pane lists in KEYS the headings that apply to it.

The focused pane's keys come first, and then the screen's in the order of its KEYS. The footer
shows hints in the same order, for as many as fit.
"""

from collections.abc import Callable, Iterator
from functools import partial
from operator import methodcaller
from typing import Any

from workbench.session.session import Session
from workbench.tui.action import Action, Offer, nothing, opens, query, query_order
from workbench.tui.actions import (
    general,
    grades,
    levers,
    queries,
    reading,
    setting,
    systems,
    tags,
    verdicts,
)
from workbench.tui.base import SessionScreen
from workbench.tui.screens.above import AboveScreen
from workbench.tui.screens.check import CheckScreen
from workbench.tui.screens.curves import CurvesScreen
from workbench.tui.screens.diagnosis import DiagnosisScreen
from workbench.tui.screens.dialogs import Choice, InputDialog
from workbench.tui.screens.document import DocumentScreen
from workbench.tui.screens.heatmap import HeatMapScreen
from workbench.tui.screens.help import HelpScreen
from workbench.tui.screens.history import HistoryScreen
from workbench.tui.screens.judge import JudgeScreen
from workbench.tui.screens.main import MainScreen
from workbench.tui.screens.marking import MarkingScreen
from workbench.tui.screens.missing import MissingScreen
from workbench.tui.screens.restore import RestoreScreen
from workbench.tui.screens.sides import SidesScreen
from workbench.tui.screens.tuning import TuningScreen
from workbench.tui.widgets.pane import Page, Pane, Rows
from workbench.tui.widgets.sliders import Sliders


def _digits(give: Callable[..., object], hint: str = "") -> list[Action]:
    """A key for each digit. Those that are not on the project's scale are refused, and unlisted."""

    def about(grade: int, session: Session) -> str:
        return f"Grade as {session.scale[grade]}, and move on" if grade in session.scale else ""

    return [Action(str(n), partial(give, grade=n), partial(about, n), hint) for n in range(10)]


def _with(function: Callable[..., object], *arguments: object) -> Callable[[Any], object]:
    return lambda owner: function(owner, *arguments)


def _alpha_action(key: str, direction: int, text: str) -> Action:
    def about(session: Session) -> str:
        return text if session.setting.is_active("alpha") else ""

    return Action(key, _with(setting.turn_alpha, direction), about, "alpha", query)


# fmt: off
TABLE: dict[str, list[Action]] = {
    "Grading": [
        *_digits(grades.grade, "Grade"),
        Action("space", grades.toggle_relevant, "Mark as relevant, or clear"),
        Action("x", grades.clear, "Clear the grade"),
        Action("z", reading.mark_answer, "Select the lines that answer the query, and grade those"),
        Action("c", grades.annotate, "Write a note on the grade"),
        Action("u", grades.undo, "Undo", "Undo"),
        Action("U", grades.redo, "Redo"),
    ],
    "Searching": [
        Action("/", MainScreen.focus_query, "Type a query", "Query", nothing),
        Action("enter", opens(DocumentScreen), "Open the document", "Open"),
        Action("f", MainScreen.find_more, "Search in other words, grading for this query"),
        Action("l", queries.find_similar, "Find documents like this one, grading for this query"),
        Action("a", queries.list_judgments, "List the query's judgments, and what was missed"),
    ],
    "The setting": [
        Action("[", _with(setting.turn, "k1", -1), "Lower k1", "k1", query),
        Action("]", _with(setting.turn, "k1", 1), "Raise k1", "k1", query),
        Action("-", _with(setting.turn, "b", -1), "Lower b", "b", query),
        Action("= +", _with(setting.turn, "b", 1), "Raise b", "b", query),
        _alpha_action("<", -1, "Lower alpha, towards BM25 alone"),
        _alpha_action(">", 1, "Raise alpha, towards the second ranking alone"),
        Action(",", _with(setting.turn, "k", -1), "Lower k, where the top ends", "", query),
        Action(".", _with(setting.turn, "k", 1), "Raise k", "", query),
        Action("{", _with(setting.turn_weight, -1), "Lower the first field's weight", "", query),
        Action("}", _with(setting.turn_weight, 1), "Raise the first field's weight", "", query),
        Action("r", setting.next_ranker, "Switch to the next ranker", "", query),
        Action("d", setting.reset, "Reset the setting to the defaults", "", query),
    ],
    "Levers": [
        Action("A", levers.list_levers, "Add a lever, such as phrase, boost or a model", "Levers"),
        Action("E", levers.edit_word, "Make a query's word a stop word, or give it a synonym"),
    ],
    "Choosing a query": [
        Action("n", _with(queries.step, 1), "Next query", "Next", query_order),
        Action("p", _with(queries.step, -1), "Previous query", "", query_order),
    ],
    "Queries": [
        Action("e", queries.edit_text, "Edit the saved query's text"),
        Action("t", queries.edit_note, "Write a note on what the query is after"),
        Action("#", tags.edit_tags, "Tag the query"),
        Action("F", tags.filter_by_tag, "List only the queries with a tag, and see how each does"),
        Action("D", queries.delete, "Delete the query and its grades (u undoes it)"),
        Action("o", queries.next_order, "Sort the queries: file order, worst first, best first"),
    ],
    "Systems and measures": [
        Action(":", systems.type_system, "Type a setting, or the path of a run file"),
        Action("L", systems.load, "Load a saved setting"),
        Action("S", systems.save, "Save the setting to workbench.toml"),
        Action("b", systems.toggle_baseline, "Pin this as the baseline, or unpin it", "Baseline"),
        Action("B", systems.type_baseline, "Choose a setting or a run file as the baseline"),
        Action("M", systems.choose_measures, "Choose the measures"),
        Action("y", systems.next_lead, "Make the next measure the lead one"),
    ],
    "Looking closer": [
        Action("i", opens(DiagnosisScreen), "Diagnose the failing queries", "Diagnose"),
        Action("T", opens(TuningScreen), "Tune every parameter at once, in the background"),
        Action("h", opens(HeatMapScreen), "Heat map of a measure by two parameters", "Heat map"),
        Action("s", opens(SidesScreen), "The baseline's ranking and this one, side by side"),
        Action("w", opens(AboveScreen), "Why is this result above or below another?"),
        Action("m", opens(MissingScreen), "Why is a document missing?"),
        Action("v", opens(CurvesScreen), "Precision-recall and gain curves"),
        Action("J", opens(JudgeScreen), "Judge blind, the grades that matter most first", "Judge"),
        Action("X", verdicts.judge_sample, "Judge a random sample, and estimate the unjudged"),
        Action("H", opens(HistoryScreen), "History: snapshots of the ranking, and their trend"),
        Action("W", verdicts.write_report, "Write a report on the comparison with the baseline"),
        Action("R", opens(RestoreScreen), "Restore grades that git or an editor took away"),
        Action("C", opens(CheckScreen), "Check for documents that are gone, changed or renamed"),
    ],
    "Getting around": [
        Action("tab", _with(MainScreen.next_pane, 1), "Next pane", "Pane", nothing),
        Action("shift+tab", _with(MainScreen.next_pane, -1), "Previous pane", "", nothing),
        Action("escape", MainScreen.focus_results, "Go to the results", "", nothing),
        Action("q", general.quit_app, "Quit", "Quit", nothing),
    ],
    "In the query box": [
        Action("enter down", MainScreen.leave_query, "Go to the results", "Results"),
    ],

    # The other screens
    "Reading": [
        Action("left p", _with(DocumentScreen.step, -1), "Read the previous result", "Result"),
        Action("right n", _with(DocumentScreen.step, 1), "Read the next result", "Result"),
        Action("enter", SessionScreen.close, "Go back", "", nothing),
    ],
    "Finding in the text": [
        Action("N", _with(reading.next_match, 1), "Go to the next match", "Next match"),
        Action("P", _with(reading.next_match, -1), "Go to the previous match"),
        Action("/", reading.search, "Search in this document", "Find"),
    ],
    "Marking the answer": [
        Action("down j", _with(MarkingScreen.move, 1), "Select the next line", "Move"),
        Action("up k", _with(MarkingScreen.move, -1), "Select the previous line", "Move"),
        Action("right l", _with(MarkingScreen.extend, 1), "Select one more line", "More, less"),
        Action("left h", _with(MarkingScreen.extend, -1), "Select one line less", "More, less"),
        Action("pagedown", _with(MarkingScreen.move, 15), "Move far down"),
        Action("pageup", _with(MarkingScreen.move, -15), "Move far up"),
        *_digits(MarkingScreen.grade),
    ],
    "The heat map": [
        Action("left h [", _with(HeatMapScreen.step, -1, 0), "Move left", "Move", query),
        Action("right l ]", _with(HeatMapScreen.step, 1, 0), "Move right", "Move", query),
        Action("up k =", _with(HeatMapScreen.step, 0, 1), "Move up", "Move", query),
        Action("down j -", _with(HeatMapScreen.step, 0, -1), "Move down", "Move", query),
        Action("*", HeatMapScreen.go_to_best, "Go to the best cell", "Best"),
        Action("a", HeatMapScreen.choose_axes, "Choose the two parameters", "Axes", query),
        Action("y", systems.next_lead, "Map the next measure", "Measure", nothing),
        Action("c", HeatMapScreen.toggle_coverage, "Map judged coverage, or stop", "Judged", query),
        Action("enter", SessionScreen.close, "Go back, keeping the setting", "", nothing),
    ],
    "Why is A above B?": [
        Action("left p", _with(AboveScreen.step, -1), "Compare with a higher result", "Rival"),
        Action("right n", _with(AboveScreen.step, 1), "Compare with a lower result", "Rival"),
    ],
    "Why is this missing?": [
        Action("down", _with(MissingScreen.step, 1), "Next missed document", "Relevant ones"),
        Action("up", _with(MissingScreen.step, -1), "Previous missed document", "Relevant ones"),
        Action("pagedown", _with(MissingScreen.turn_page, 1), "Scroll down"),
        Action("pageup", _with(MissingScreen.turn_page, -1), "Scroll up"),
    ],
    "The curves": [
        Action("a", CurvesScreen.toggle_mean, "Plot all queries' mean, or this one", "All queries"),
    ],
    "Judging": [
        *_digits(JudgeScreen.grade),
        Action("space", JudgeScreen.mark_relevant, "Mark as relevant"),
        Action("z", JudgeScreen.mark_answer, "Select the answer's lines, and grade those", "Mark"),
        Action("s", JudgeScreen.skip, "Skip this document", "Skip"),
        Action("u", JudgeScreen.undo, "Undo", "Undo"),
        Action("c", JudgeScreen.annotate, "Write a note to go with the grade", "Note"),
        Action("f", JudgeScreen.find_more, "Search for this query in other words", "Find more"),
        Action("escape", SessionScreen.close, "Go to the main screen", "Leave", nothing),
        Action("q", general.quit_app, "Quit. The same command goes on from here", "Quit", nothing),
    ],
    "The diagnosis": [
        Action("enter", DiagnosisScreen.try_change, "Try the change against the baseline", "Try"),
        Action("o", DiagnosisScreen.open_query, "Open the cause's worst query", "Open a query"),
        Action("y", systems.next_lead, "Diagnose by the next measure", "Measure", nothing),
    ],
    "Tuning everything": [
        Action("enter", TuningScreen.try_best, "Try the result against the baseline", "Try"),
        Action("r", TuningScreen.start_again, "Tune again, from the setting as it is now", "Again"),
    ],
    "The history": [
        Action("enter b", HistoryScreen.pin, "Make this row the baseline", "Baseline"),
        Action("n", HistoryScreen.take_snapshot, "Keep the ranking as it is now", "New snapshot"),
        Action("y", systems.next_lead, "Show the next measure", "Measure", nothing),
    ],
    "Checking the judgments": [
        Action("J", CheckScreen.judge_changed, "Judge changed documents again", "Judge changed"),
        Action("m", CheckScreen.move_renamed, "Move grades to the new ids", "Move renamed"),
    ],
    "Lost grades": [
        Action("enter R", RestoreScreen.restore, "Put them back in the file", "Restore"),
        Action("F", RestoreScreen.forget, "Forget them, and leave the file as it is", "Forget"),
    ],
    "Answering": [
        Action("enter", InputDialog.accept, "Accept", "OK", nothing),
    ],
    "Choosing": [
        Action("enter", Choice.choose, "Choose", "Choose", nothing),
        Action("down j", _with(Choice.move, 1), "Move down", "", nothing),
        Action("up k", _with(Choice.move, -1), "Move up", "", nothing),
        Action("pagedown", _with(Choice.move, 10), "Move ten down", "", nothing),
        Action("pageup", _with(Choice.move, -10), "Move ten up", "", nothing),
    ],
    "Leaving": [
        Action("escape q", SessionScreen.close, "Go back", "Close", nothing),
    ],

    # Panes
    "In a list": [
        Action("down j", methodcaller("move", 1), "Move down"),
        Action("up k", methodcaller("move", -1), "Move up"),
        Action("pagedown", _with(Rows.move_pages, 1), "Move a page down"),
        Action("pageup", _with(Rows.move_pages, -1), "Move a page up"),
        Action("home g", methodcaller("move", -10**9), "Move to the first"),
        Action("end G", methodcaller("move", 10**9), "Move to the last"),
    ],
    "In the list of queries": [
        Action("enter", queries.go_to_results, "Go to the results", "Results"),
    ],
    "On a slider": [
        Action("left", _with(Sliders.turn, -1), "Lower this value", "Change", query),
        Action("right", _with(Sliders.turn, 1), "Raise this value", "Change", query),
        Action("enter", setting.type_value, "Type this value", "Type"),
    ],
    "In a text": [
        Action("down j", _with(Page.scroll_lines, 1), "Scroll down"),
        Action("up k", _with(Page.scroll_lines, -1), "Scroll up"),
        Action("pagedown", _with(Page.scroll_pages, 1), "Scroll a page down"),
        Action("pageup", _with(Page.scroll_pages, -1), "Scroll a page up"),
        Action("home g", _with(Page.scroll_lines, -10**9), "Scroll to the top"),
        Action("end G", _with(Page.scroll_pages, 20), "Scroll far down"),
    ],

    "Everywhere": [
        Action("? f1", HelpScreen.open, "Show the keys", "Help", nothing),
        Action("ctrl+p", general.find_action, "Find any action by name", "", nothing),
        Action("ctrl+r", general.retry, "Try again what has failed", "", nothing),
        Action("ctrl+b", general.stop_job, "Stop a long job in the background", "", nothing),
        Action("ctrl+t", general.choose_theme, "Change the theme", "", nothing),
        Action("", general.save_screenshot, "Save a screenshot", "", nothing),
        Action("ctrl+q", general.quit_app, "Quit", "", nothing),
    ],
}
# fmt: on


def offers(screen: SessionScreen) -> Iterator[Offer]:
    """The actions that are available on a screen. Of two with the same key, the first has it."""
    if isinstance(pane := screen.focused, Pane):
        for heading in pane.KEYS:
            yield from (Offer(heading, action, pane) for action in TABLE[heading])
    for heading in (*screen.headings, "Everywhere"):
        yield from (Offer(heading, action, screen) for action in TABLE[heading])
