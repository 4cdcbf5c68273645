"""The inverted index: raw frequencies and exact lengths, by field."""

from workbench.arrays import Ints
from workbench.index.analysis import Analyzer
from workbench.index.arrayfile import ArrayFile
from workbench.index.strings import Strings


class Index:
    """The postings of some of a store's fields under one analysis.

    Term t's postings are the slice `starts[t]:starts[t + 1]` of `docs`, `tf` and each row of
    `field_tf`. A common term also has an entry in `dense`, with its tf in every document.
    """

    def __init__(self, file: ArrayFile, analyzer: Analyzer) -> None:
        header, arrays = file
        self.analyzer = analyzer
        self.fields: tuple[str, ...] = tuple(header["fields"])
        self.terms = Strings(arrays, "terms")
        self.starts: Ints = arrays["starts"]
        self.docs: Ints = arrays["docs"]
        self.tf: Ints = arrays["tf"]  # over all fields
        by_field = arrays.get("field_tf", self.tf)  # a lone field has no array of its own
        self.field_tf: Ints = by_field.reshape(len(self.fields), len(self.tf))
        self.max_tf: Ints = arrays["max_tf"]  # by term

        self.length: Ints = arrays["length"]  # by document, over all fields
        self.size = len(self.length)
        self.field_length: Ints = arrays["field_length"].reshape(len(self.fields), self.size)
        self.field_tokens: list[int] = header["tokens"]  # the sum of each field's lengths

        rows = arrays["dense"].reshape(-1, self.size)
        self.dense: dict[int, Ints] = dict(zip(arrays["dense.terms"].tolist(), rows, strict=True))
