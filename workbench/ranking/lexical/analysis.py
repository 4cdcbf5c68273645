"""The analyser, stop words and synonyms of a setting, from its files as they are now."""

import stat
from functools import lru_cache
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.formats.wordlists import read_stop_words, read_synonyms
from workbench.index.analysis import Analyzer
from workbench.ranking.lexical.synonyms import SynonymMap
from workbench.settings.setting import Setting

FileVersion = tuple[int, ...]  # differs whenever a file's content may


def analyzer_of(setting: Setting) -> Analyzer:
    accents = setting["accents"]
    return Analyzer(
        setting["language"],
        drop_stop_words=setting["stop"] != "none",
        fold_accents=accents == "fold" if accents else None,
        split_identifiers=setting["identifiers"] == "split",
    )


def stop_words_of(setting: Setting) -> frozenset[str]:
    """The words that the setting leaves out of queries, beside the language's own."""
    stop = setting["stop"]
    if isinstance(stop, Path):
        return _stop_words(stop, _version(stop, "stop"))
    return frozenset(stop if isinstance(stop, tuple) else ())


def synonyms_of(setting: Setting, analyzer: Analyzer) -> SynonymMap | None:
    """The same object, for as long as the file stays as it is."""
    path = setting["synonyms"]
    return _synonyms(path, _version(path, "synonyms"), analyzer) if path else None


@lru_cache(maxsize=16)
def _stop_words(path: Path, version: FileVersion) -> frozenset[str]:
    return read_stop_words(path)


@lru_cache(maxsize=16)
def _synonyms(path: Path, version: FileVersion, analyzer: Analyzer) -> SynonymMap:
    return SynonymMap(read_synonyms(path), analyzer, path)


def _version(path: Path, key: str) -> FileVersion:
    try:
        status = path.stat()
    except OSError as error:
        message = f"the file for {key} cannot be read: {error.strerror}."
        if key == "stop" and not path.suffix:
            message += f" To stop that word, write stop=+{path.name}"
        raise WorkbenchError(message, path) from None
    if not stat.S_ISREG(status.st_mode):
        raise WorkbenchError(f"{key} needs a text file.", path)
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
