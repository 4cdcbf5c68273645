"""A small project in which each query fails for a cause that was built into it."""

import json
from pathlib import Path

FILMS = {
    "alien": ("Alien", "A crew meets a creature in space", "Sigourney Weaver"),
    "spider": ("Spider-Man", "A bitten student swings between towers", "Tobey Maguire"),
    "jaws": ("Jaws", "A shark eats swimmers", "Roy Scheider"),
    "heat": (
        "Heat",
        "Robbers and a detective circle each other for years in one city",
        "Al Pacino",
    ),
    "wave": ("Summer", "Heat, heat and more heat", "Nobody"),
    "rocky": ("Rocky", "A boxer gets one chance at the title in a cold city of brick", "Stallone"),
    "ghost": ("Ghost", "A dead banker guards the potter whom he loves from a friend", "Moore"),
    "tron": ("Tron", "A programmer is pulled into a computer and made to play games", "Bridges"),
    "making": ("Movie", "The movie about a movie", "Nobody"),
    "lake": ("Winter", "A lake freezes while two families wait for a long thaw to come", "Nobody"),
    "lakes": ("Lake", "Lake after lake", "Nobody"),
} | {f"other{n}": (f"Rocky Ghost Tron {n}", "filler " * 40, "Nobody") for n in range(3)}
# By the query's text: the cause, and the grades.
QUERIES = {
    "weaver": ("unsearched_field", {"alien": 1, "jaws": 0}),
    "spiderman": ("spelling", {"spider": 1}),
    "rocky movie": ("extra_word", {"rocky": 1, "making": 0}),
    "ghost movie": ("extra_word", {"ghost": 1, "making": 0}),
    "tron movie": ("extra_word", {"tron": 1, "making": 0}),
    "ocean predator": ("no_common_word", {"jaws": 1}),
    "heat": ("outranked", {"heat": 1, "wave": 0}),
    "lake": ("unjudged", {"lake": 1}),
    "casablanca": ("gone", {"casablanca": 1}),
    "shark": (None, {"jaws": 1}),
}


def write_project():
    names = "title", "overview", "actors"
    films = ({"id": i} | dict(zip(names, texts, strict=True)) for i, texts in FILMS.items())
    Path("films.jsonl").write_text("".join(json.dumps(film) + "\n" for film in films))
    rows = (
        f"{text},{text},{doc_id},{grade}\n"
        for text, (_, grades) in QUERIES.items()
        for doc_id, grade in grades.items()
    )
    Path("grades.csv").write_text("query_id,query,doc_id,grade\n" + "".join(rows))
    Path("workbench.toml").write_text('corpus = "films.jsonl"\njudgments = "grades.csv"\n')
