"""The formats of a report, and writing one where it can do no harm."""

import re
from collections.abc import Callable
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.files import replacing
from workbench.project import Project
from workbench.project.experiments import check_outside_corpus
from workbench.report import data, markdown, page, text
from workbench.report.content import Report

FORMATS: dict[str, Callable[[Report], str]] = {
    "table": text.as_text,
    "json": data.as_json,
    "tsv": data.as_tsv,
    "markdown": markdown.as_markdown,
    "html": page.as_html,
}
_BY_EXTENSION = {".json": "json", ".tsv": "tsv", ".md": "markdown", ".html": "html", ".htm": "html"}
_NOT_WRITTEN = (".pdf", ".doc", ".docx", ".xls", ".xlsx", ".pptx", ".png", ".svg", ".csv")

# How a report begins, in each format and in each release.
_REPORT_STARTS = [
    r"\Z",
    r"Comparison with .*, \d{4}-\d\d-\d\d\n",
    r'\{\n  "comparisons": \[',
    r"system\tmeasure\tbaseline\tvalue\t",
    re.escape(markdown.MARK),
    re.escape(page.START + page.MARK),
    re.escape(page.START) + r".*\n<title>Comparison with ",
    r"Baseline: .*\s[\d,]+ quer(y|ies); (p is from|a test needs)",
]


def format_of(path: Path | None) -> str:
    extension = path.suffix.lower() if path else ""
    if extension in _NOT_WRITTEN:
        raise WorkbenchError(
            f"a report cannot be {extension}. Name it .html, .md, .json, .tsv or .txt.", path
        )
    return _BY_EXTENSION.get(extension, "table")


def check_destination(path: Path, project: Project) -> None:
    """A report replaces only a report, and never joins the corpus."""
    if path.suffix.lower() == ".toml":
        raise WorkbenchError("TOML is for judgments and settings. Choose another name.", path)
    if path.exists() and not (path.is_file() and _holds_report(path)):
        raise WorkbenchError("exists, and is not a report. Choose another name.", path)
    check_outside_corpus(project, path)


def write_report(report: Report, path: Path, project: Project, form: str | None = None) -> None:
    content = FORMATS[form or format_of(path)](report)
    with replacing(path, check=lambda: check_destination(path, project)) as file:
        file.write(content.encode())


def _holds_report(path: Path) -> bool:
    with path.open(encoding="utf-8", errors="replace") as file:
        head = file.read(20_000)
    return any(re.match(start, head) for start in _REPORT_STARTS)
