"""The parts of a test collection that is laid out as BEIR's and MTEB's are."""

from pathlib import Path

from workbench.formats.shards import SHARD_SUFFIXES
from workbench.formats.textfile import suffix_of


def beir_files(path: Path) -> tuple[Path, Path] | None:
    """The queries and the judgments of a BEIR folder: its test split, or else dev or train."""
    queries = find_part(path, "queries")
    if not queries:
        return None
    for split in ("test", "dev", "validation", "train"):
        for folder in ("qrels", "default", "data"):
            qrels = find_part(path / folder, split)
            if qrels and (folder == "qrels" or find_part(path, "corpus")):
                return queries, qrels
    return None


def find_part(folder: Path, name: str) -> Path | None:
    """`NAME.jsonl` in any container, a lone shard such as `NAME-00000-of-00001.parquet`, or a
    folder `NAME` of shards.
    """
    for suffix in SHARD_SUFFIXES:
        for packed in ("", ".gz"):
            if (file := folder / f"{name}{suffix}{packed}").is_file():
                return file
    if not folder.is_dir():
        return None
    if lone := sorted(folder.glob(f"{name}-00000-of-00001*")):
        return lone[0]
    inside = folder / name
    files = [file for file in inside.glob("[!.]*") if suffix_of(file.name) in SHARD_SUFFIXES]
    return None if not files else files[0] if len(files) == 1 else inside
