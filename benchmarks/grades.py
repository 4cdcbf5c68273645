"""Time loading, saving and auditing grades. From the checkout: python -m benchmarks.grades DATA"""

import argparse
import os
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from workbench.evaluation.auditing.audit import audit
from workbench.formats.qrels import read_judgments
from workbench.judgments.change import Change
from workbench.judgments.model import Judgment, Judgments, Query
from workbench.judgments.store import Store
from workbench.judgments.toml import dumps_toml
from workbench.project import Project


def timed(name: str, work: Callable[[], object]) -> None:
    start = time.perf_counter()
    work()
    print(f"{name:<56}{1000 * (time.perf_counter() - start):>9.1f} ms")


def grade_one(store: Store) -> None:
    query = store.judgments.judged[0]
    store.apply(Change(query, query.graded(f"new-{len(query.grades)}", 1)))
    store.sync()


def time_saving(data: Path, folder: Path) -> None:
    imported = read_judgments(data / "movies/movies-judgments.tsv.gz")
    path = folder / "movies.toml"
    path.write_text(dumps_toml(imported), "utf-8")
    timed("open movies as TOML", lambda: Store(path))
    whole = Store(path)
    timed("save a grade in it", lambda: grade_one(whole))
    extending = Store(folder / "extending.toml", imported=lambda _: imported)
    timed("save a grade in a file that extends the import", lambda: grade_one(extending))


def time_auditing(data: Path) -> None:
    collection = Project.load(None, corpus=data / "scifact").engine().collection
    documents = list(collection.scan())[:1000]
    judgments = [Judgment(document.id, 1, document.fingerprint) for document in documents]
    in_place = Judgments({"q": Query("q").with_judgments(judgments)})
    timed("audit 1,000 fingerprints on scifact", lambda: audit(in_place, collection))
    renamed = (replace(judgment, target=f"old-{judgment.target}") for judgment in judgments)
    moved = Judgments({"q": Query("q").with_judgments(renamed)})
    timed("the same, with every text under another id", lambda: audit(moved, collection))
    timed("the same again", lambda: audit(moved, collection))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public collections")
    data = parser.parse_args().data
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(WORKBENCH_CACHE=folder, WORKBENCH_STATE=folder)
        time_saving(data, Path(folder))
        time_auditing(data)


if __name__ == "__main__":
    main()
