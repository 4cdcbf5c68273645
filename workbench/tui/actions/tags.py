"""Tagging a query, and listing the queries that have a tag."""

from dataclasses import replace
from functools import partial

from workbench.errors import WorkbenchError
from workbench.session.session import Session
from workbench.text import count
from workbench.tui.actions.queries import chosen_query, replace_query
from workbench.tui.base import SessionScreen
from workbench.tui.palette import number
from workbench.tui.screens.dialogs import Choice, InputDialog, Option


async def edit_tags(screen: SessionScreen) -> None:
    session = screen.session
    query = chosen_query(session)

    def accept(text: str) -> None:
        tags = tuple(dict.fromkeys(filter(None, map(str.strip, text.split(",")))))
        if tags != query.tags:
            replace_query(session, query, replace(query, tags=tags))

    known = ", ".join(list(session.query_list.tags)[:20])
    hint = "With commas between them." + (f" In use: {known}" if known else "")
    await screen.app.push_screen(InputDialog(session, "Tags", hint, ", ".join(query.tags), accept))


async def filter_by_tag(screen: SessionScreen) -> None:
    session = screen.session
    query_list = session.query_list
    if not query_list.tags:
        raise WorkbenchError("No query has a tag. Press # to give this one some.")
    sizes = [(None, len(session.grading.listing.by_id)), *query_list.tags.items()]
    options = [
        Option(tag or "all", partial(query_list.show_tag, tag), _about(session, tag, size))
        for tag, size in sizes
    ]
    await screen.app.push_screen(Choice(session, "List the queries with a tag", options))


def _about(session: Session, tag: str | None, size: int) -> str:
    """How many queries have the tag, and how they do."""
    about = count(size, "query", "queries")
    evaluation = session.evaluation
    lead = session.lead.name
    scores = evaluation.scores.tagged(tag) if evaluation else None
    if not (evaluation and scores and scores.queries and lead in scores.mean):
        return about
    about += f" · {lead} {number(scores.mean[lead])}"
    if evaluation.baseline:
        change = scores.mean[lead] - evaluation.baseline.tagged(tag).mean[lead]
        about += f" ({number(change, True)})"
    return about
