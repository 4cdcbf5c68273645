"""A query that is also a document does not find itself."""

from pathlib import Path

from workbench import Workbench, load_judgments


def test_its_own_passages_do_not_crowd_out_the_results():
    text = "The red fox runs off. " * 5
    documents = {"q": text, "a": "a fox", "b": "a red hen"}
    bench = Workbench(documents, load_judgments({"q": {"a": 1}}, {"q": text}))
    bench.write_run("own.run", "passages=25", depth=2)
    results = {line.split()[2] for line in Path("own.run").read_text().splitlines()}
    assert results == {"a#0-5", "b#0-9"}
