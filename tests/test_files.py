"""Saving on other systems, whose calls are imitated here."""

import os
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from workbench import files
from workbench.errors import WorkbenchError

PATH = Path("j.toml")


def save(data):
    with files.replacing(PATH) as file:
        file.write(data)


def test_macos_flushes_the_drives_cache(monkeypatch):
    calls = []
    fcntl = SimpleNamespace(F_FULLFSYNC=51, fcntl=lambda _, command: calls.append(command))
    monkeypatch.setitem(sys.modules, "fcntl", fcntl)
    monkeypatch.setattr(files, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setattr(os, "fsync", lambda _: calls.append("fsync"))
    save(b"new")
    assert calls == [51]


def test_windows_waits_for_a_reader_and_names_it_if_it_stays(monkeypatch):
    refusals = [PermissionError()] * 2
    rename = Path.replace

    def held_open(draft, target):
        if refusals:
            raise refusals.pop()
        rename(draft, target)

    monkeypatch.setattr(files, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(Path, "replace", held_open)
    save(b"first")
    refusals += [PermissionError()] * 100
    monkeypatch.setattr(files, "READER_SECONDS", 0)
    with pytest.raises(WorkbenchError, match="another program has the file open"):
        save(b"second")
    assert (list(Path().iterdir()), PATH.read_bytes()) == ([PATH], b"first")
