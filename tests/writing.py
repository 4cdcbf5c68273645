"""Small files for the commands to read."""

import json
from pathlib import Path


def write_lines(name, *records):
    Path(name).parent.mkdir(exist_ok=True, parents=True)
    Path(name).write_text("".join(json.dumps(record) + "\n" for record in records))


def write_run(name, results):
    lines = [
        f"{query_id} Q0 {doc_id} {rank} {100 - rank} x\n"
        for query_id, doc_ids in results.items()
        for rank, doc_id in enumerate(doc_ids, 1)
    ]
    Path(name).write_text("".join(lines))
