from pathlib import Path

from workbench.ranking.document import Document
from workbench.ranking.lookalikes import distinctions

FILMS = "id,title,overview,votes,year\n1,Dune,a desert war,9,1984\n2,Dune,a desert war,70,2021\n"
FILMS += "3,Tremors,a desert worm,5,1990\n"


def test_only_ids_tell_copies_apart():
    copies = [Document(doc_id, {"title": "Dune", "year": "1984"}, ("title",)) for doc_id in "ab"]
    assert distinctions(copies) == {"a": "", "b": ""}


def test_search_tells_look_alikes_apart_without_being_asked(cli):
    Path("films.csv").write_text(FILMS)
    out = cli("search", "desert", "--corpus", "films.csv").out
    assert "Dune (year 1984)" in out and "Dune (year 2021)" in out and "1990" not in out


def test_show_puts_a_field_beside_each_result(cli):
    Path("films.csv").write_text(FILMS)
    Path("workbench.toml").write_text('corpus = "films.csv"\nshow = "year"\n')
    header, row = cli("search", "worm").out.splitlines()
    assert (header.split()[-1], row.split()[-2:]) == ("year", ["Tremors", "1990"])
    [hit] = cli("search", "worm", "--show", "Votes", "--format", "json").json()["hits"]
    assert hit["fields"] == {"votes": "5"}
    assert cli("search", "worm", "--format", "tsv").out.endswith("\tTremors\t1990\n")
    assert "Did you mean year?" in cli("search", "worm", "--show", "yaer").err
