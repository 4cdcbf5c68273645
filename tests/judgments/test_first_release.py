"""Projects that the first release wrote, which must go on opening whole."""

import shutil
import tomllib
from pathlib import Path

import pytest

from workbench.judgments.change import Change
from workbench.judgments.store import Store
from workbench.judgments.toml import read_toml

FILES = {"site": "judgments/docs-first.toml", "shop": "judgments/products-first.toml"}


def copy(name):
    shutil.copytree(Path(__file__).parent / "first_release" / name, ".", dirs_exist_ok=True)
    return Path(FILES[name])


def findings(cli, *options):
    found = cli("check", "--format", "json", *options).json()
    kinds = ("gone", "renamed", "changed", "unverified")
    return {kind: [row["doc_id"] for row in found[kind]] for kind in kinds if found[kind]}


@pytest.mark.parametrize("name", FILES)
def test_it_opens_whole_and_a_new_grade_leaves_every_line(cli, name):
    path = copy(name)
    text = path.read_text()
    [(query_id, table)] = tomllib.loads(text)["queries"].items()
    query = read_toml(path).queries[query_id]
    assert {key: getattr(query, key) for key in table} == table
    for setting in "current", "flat":
        scores = cli("score", "--setting", setting, "-m", "R@10", "--format", "json").json()
        assert scores["mean"]["R@10"] == 1
    assert cli("check").status == 0

    store = Store(path)
    store.apply(Change(query, query.graded("new", 2, fingerprint="ff")))
    store.sync()
    assert [
        line for line in path.read_text().splitlines() if "new" not in line
    ] == text.splitlines()


def test_fingerprints_of_files_still_show_edits_and_renames(cli):
    copy("site")
    assert findings(cli) == {"unverified": ["front.md", "page.html"]}
    Path("docs/linked.md").rename("docs/crackers.md")
    Path("docs/plain.md").write_text("# Rye bread\n\nBuy it.\n")
    Path("docs/notes.txt").write_text("Rye grows anywhere.\n")
    assert findings(cli) == {
        "renamed": ["linked.md"],
        "changed": ["notes.txt", "plain.md"],
        "unverified": ["front.md", "page.html"],
    }
    assert findings(cli, "--move-renamed", "--refresh") == {}
    Path("docs/page.html").write_text("<p>Rye is out of stock.</p>")
    assert findings(cli) == {"changed": ["page.html"]}


def test_fingerprints_of_records_heed_only_the_fields_that_were_judged(cli):
    copy("shop")
    corpus = Path("products.jsonl")
    corpus.write_text(corpus.read_text().replace(": 3,", ": 4,").replace("six", "ten"))
    assert findings(cli) == {"changed": ["p2"]}
    assert findings(cli, "--field", "brand", "--min-judged", 0) == {"changed": ["p2"]}
