"""What was read from a corpus and what was passed over, to tell the user."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from workbench.formats.names import listed, plain

_NAMED_FILES = 5
_RECORDS = {".jsonl", ".csv", ".tsv", ".parquet", ".xlsx"}


@dataclass
class Summary:
    """It is filled in as the corpus is read, and is saved with the index as JSON."""

    id: str = ""  # the field that holds the ids, or what they were made from
    searched: list[str] = field(default_factory=list)  # by default
    fields: list[str] = field(default_factory=list)  # all that are stored
    left_out: dict[str, str] = field(default_factory=dict)  # the reason, by the field's name
    skipped: dict[str, int] = field(default_factory=dict)  # how many files, by reason
    skipped_kinds: dict[str, dict[str, int]] = field(default_factory=dict)  # and by extension
    unreadable: dict[str, str] = field(default_factory=dict)  # the cause, by the file's name

    def skip(self, reason: str, kind: str = "", count: int = 1) -> None:
        self.skipped[reason] = self.skipped.get(reason, 0) + count
        if kind:
            kinds = self.skipped_kinds.setdefault(reason, {})
            kinds[kind] = kinds.get(kind, 0) + count

    def notes(self, searched: Sequence[str], most_files: int = _NAMED_FILES) -> list[str]:
        """What a user should hear once. A corpus with a plain id and nothing else needs no word."""
        is_plain = plain(self.id) == "id" and set(self.fields) <= {*searched} & {"title", "text"}
        return [*([] if is_plain else [self.roles(searched)]), *self.passed_over(most_files)]

    def roles(self, searched: Sequence[str]) -> str:
        """Which field is the id, and which are searched and which are not."""
        parts = [f"Id: {self.id}.", f"Searched: {listed(searched)}."]
        if others := [name for name in self.fields if name not in searched and name != self.id]:
            parts.append(f"Not searched: {listed(others)}.")
        if self.left_out:
            reasons = [f"{name} ({reason})" for name, reason in self.left_out.items()]
            parts.append(f"Not stored: {listed(reasons)}.")
        return " ".join(parts)

    def passed_over(self, most_files: int = _NAMED_FILES) -> list[str]:
        """A line that counts the files by reason and extension, and a line for each unreadable."""
        counts = []
        for reason, count in self.skipped.items():
            kinds = sorted(self.skipped_kinds.get(reason, {}).items(), key=lambda kind: -kind[1])
            detail = ", ".join(f"{number:,} {kind}" for kind, number in kinds[:6])
            detail += ", ..." if len(kinds) > 6 else ""
            counts.append(f"{count:,} {reason}" + (f" ({detail})" if detail else ""))
        lines = [f"Files passed over: {', '.join(counts)}."] if counts else []
        if "other file types" in self.skipped:
            has_records = self.skipped_kinds.get("other file types", {}).keys() & _RECORDS
            lines[0] += " --extensions adds types of text."
            lines[0] += " To read a file of records, name it as the corpus." if has_records else ""
        lines += [f"{name}: {cause}" for name, cause in self.unreadable.items()][:most_files]
        if len(self.unreadable) > most_files:
            lines.append("`workbench index` names all the files that could not be read.")
        return lines
