"""Adding a query's word to the project's stop words or synonyms."""

from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from workbench.errors import WorkbenchError
from workbench.files import replacing
from workbench.formats.textfile import TextFile
from workbench.formats.wordlists import read_stop_words, read_synonyms
from workbench.session.session import Session
from workbench.settings.kinds import relative_path


def query_words(session: Session) -> list[str]:
    """The words of the query that are searched for, as they were typed."""
    view = session.view
    typed = (view.search.text[word.start : word.end] for word in view.words if word.term)
    return list(dict.fromkeys(word.lower() for word in typed))


def add_stop_word(session: Session, word: str) -> None:
    stop = session.setting["stop"]
    if stop == "none":
        raise WorkbenchError("This setting has stop=none. Turn that off first, with A.")
    inline = stop if isinstance(stop, tuple) else ()  # these move into the file
    _add_lines(session, "stop", [*inline, word], read_stop_words)


def add_synonyms(session: Session, word: str, others: str) -> None:
    """`others` has commas between them. After `=>` they replace the word."""
    if not others.strip(", "):
        raise WorkbenchError("Type a word or a phrase.")
    rule = f"{word} {others}" if others.startswith("=>") else f"{word}, {others}"
    _add_lines(session, "synonyms", [rule], read_synonyms)


def _add_lines(
    session: Session, key: str, lines: Sequence[str], read: Callable[[Path], object]
) -> None:
    """Add to the setting's file for this lever, or to a new one, and rank with it."""
    value = session.setting[key]
    path = value if isinstance(value, Path) else _new_file(session, key)
    setting = session.collection.changed(session.setting, {key: path})
    old = [line.rstrip("\r\n") for _, line in TextFile(path).lines()] if path.exists() else []
    data = "".join(f"{line}\n" for line in [*old, *lines]).encode()
    # The file is read back from a copy first, so that a bad line never gets into it.
    with TemporaryDirectory() as folder:
        copy = Path(folder, path.name)
        copy.write_bytes(data)
        try:
            read(copy)
        except WorkbenchError as error:
            raise WorkbenchError(str(error).replace(str(copy), path.name)) from None
    with replacing(path) as file:
        file.write(data)
    session.tune(setting)

    message = f"Added “{lines[-1]}” to {relative_path(path)}."
    baseline = session.baseline.tunable if session.baseline else None
    if baseline and baseline.setting[key] == path:
        message += " The baseline reads that file too."
    elif session.saved[key] != path:
        message += " S saves the setting that uses it."
    session.jobs.notify(message)


def _new_file(session: Session, key: str) -> Path:
    """Beside workbench.toml. It is hidden if it would otherwise be indexed as a document.

    A file that is there already is left alone, since other settings may read it.
    """
    project = session.project
    folder = (project.file.parent if project.file else Path()).resolve()
    corpus = project.corpus.place
    inside = isinstance(corpus, Path) and folder.is_relative_to(corpus.resolve())
    stem = f".{key}" if inside else key
    path = folder / f"{stem}.txt"
    number = 1
    while path.exists():
        number += 1
        path = folder / f"{stem}-{number}.txt"
    return path
