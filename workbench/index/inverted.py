"""Reading an index: raw frequencies and exact lengths by field, and the documents themselves."""

from collections.abc import Sequence
from typing import BinaryIO

from workbench.arrays import Ints
from workbench.index.analysis import Analyzer
from workbench.index.arrayfile import read_arrays
from workbench.index.strings import Strings

FIELD_END = b"\xff"  # never part of UTF-8


class Index:
    """Documents are numbered in corpus order. A term's postings are a slice of `docs` and `tf`.

    A common term also has a row in `dense`, with every document's tf.
    """

    def __init__(self, file: BinaryIO, analyzer: Analyzer) -> None:
        header, arrays = read_arrays(file)
        self.analyzer = analyzer
        self.fields: tuple[str, ...] = tuple(header["fields"])
        self.field_tokens: list[int] = header["tokens"]
        self.skipped: dict[str, int] = header["skipped"]
        self.ids = Strings(arrays, "ids")
        self.terms = Strings(arrays, "terms")
        self.size = len(self.ids)
        self.tie_order: Ints = arrays["tie_order"]
        self.length: Ints = arrays["length"]
        self.field_length: Ints = arrays["field_length"].reshape(len(self.fields), self.size)
        self.starts: Ints = arrays["starts"]
        self.max_tf: Ints = arrays["max_tf"]
        self.docs: Ints = arrays["docs"]
        self.tf: Ints = arrays["tf"]
        self.field_tf: Sequence[Ints] = [
            arrays.get(f"tf.{field}", self.tf) for field in range(len(self.fields))
        ]
        rows = arrays["dense"].reshape(-1, self.size)
        self.dense: dict[int, Ints] = dict(zip(arrays["dense.terms"].tolist(), rows, strict=True))
        self.text: Ints = arrays["text"]
        self._text_offsets = arrays["text.offsets"]

    def stored(self, doc: int) -> dict[str, str]:
        """A document's text as it was indexed, by field."""
        start, end = self._text_offsets[doc : doc + 2]
        cells = self.text[start:end].tobytes().split(FIELD_END)
        cells += [b""] * len(self.fields)  # a field that began later in the corpus
        return {field: cell.decode() for field, cell in zip(self.fields, cells, strict=False)}
