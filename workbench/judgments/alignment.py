"""Which queries in several judges' files are the same query."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from workbench.errors import WorkbenchError
from workbench.judgments.model import Judgments, Query, new_query_id, query_key


@dataclass(eq=False)
class Topic:
    """One query, as each judge has it."""

    id: str
    text: str
    queries: dict[str, Query] = field(default_factory=dict)  # by judge

    def grades(self) -> dict[str, dict[str, float]]:
        """By document, then by judge."""
        grades: defaultdict[str, dict[str, float]] = defaultdict(dict)
        for judge, query in self.queries.items():
            for doc_id, grade in query.grades.items():
                grades[doc_id][judge] = grade
        return grades


def align(files: Mapping[str, Judgments]) -> list[Topic]:
    """Match queries by text, and by id where they have none. Two of one file never match.

    A topic keeps its first id, unless another topic has it.
    """
    topics: dict[str, Topic] = {}
    by_text: defaultdict[str, list[Topic]] = defaultdict(list)
    by_id: defaultdict[str, dict[str, Topic]] = defaultdict(dict)  # then by text
    taken = {query_id for judgments in files.values() for query_id in judgments.queries}
    for judge, query, key in _those_with_text_first(files):
        same_id = by_id[query.id]
        if key:
            # Collections repeat a text under several ids, so the same id has the first claim.
            spare = (t for t in by_text[key] if not _holds(files[judge], t.id, key))
            matches = [same_id[key]] if key in same_id else []
            matches += spare
        else:
            matches = list(same_id.values())
            if len(matches) > 1:
                raise WorkbenchError(
                    f"{judge}'s query {query.id!r} has no text, and could be {matches[0].text!r} "
                    f"or {matches[1].text!r}. Add its text with: workbench convert --queries"
                )
        topic = next((match for match in matches if judge not in match.queries), None)
        if topic is None:
            query_id = new_query_id(query.text, taken) if query.id in topics else query.id
            topic = Topic(query_id, query.text)
            topics[query_id] = topic
            by_text[key].append(topic)
            taken.add(query_id)
        topic.queries[judge] = query
        if key or not matches:
            same_id.setdefault(key, topic)
    for topic in topics.values():
        topic.queries = {judge: topic.queries[judge] for judge in files if judge in topic.queries}
    return list(topics.values())


def _those_with_text_first(files: Mapping[str, Judgments]) -> Iterator[tuple[str, Query, str]]:
    """Each query with its judge and its `query_key`."""
    for has_text in (True, False):
        for judge, judgments in files.items():
            for query in judgments.queries.values():
                key = query_key(query.text)
                if bool(key) == has_text:
                    yield judge, query, key


def _holds(judgments: Judgments, query_id: str, key: str) -> bool:
    """Whether the judge has this very query, by id and by text."""
    return query_id in judgments.queries and query_key(judgments.queries[query_id].text) == key
