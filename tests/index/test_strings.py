from zlib import crc32

import pytest

from workbench.index.arrayfile import ArrayFile, ArrayWriter
from workbench.index.strings import Strings, StringsWriter


@pytest.mark.parametrize("repeats", [1, 100])
def test_strings_that_share_a_hash_are_told_apart(tmp_path, repeats):
    assert crc32(b"plumless") == crc32(b"buckeroo")
    assert crc32(b"codding") == crc32(b"gnu")
    strings = StringsWriter()
    strings.extend(["plumless", "buckeroo", "gnu", "thé"])
    with (tmp_path / "strings").open("w+b") as file:
        writer = ArrayWriter(file)
        strings.write(writer, "ids")
        writer.finish({})
        file.flush()
        ids = Strings(ArrayFile.read(file).arrays, "ids")
    sought = ["buckeroo", "codding", "thé", "plumless", "", "\ud800", "gnu"]
    assert ids.find(sought * repeats) == [1, -1, 3, 0, -1, -1, 2] * repeats
    assert ids.find(["absent"] * repeats) == [-1] * repeats
