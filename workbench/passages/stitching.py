"""Putting a document's text together again from the chunks that another program cut it into."""

from collections.abc import Sequence

_LEAST_OVERLAP = 8  # characters; less is taken for chance
_MOST_TRIES = 50
_MOST_GAP = 10_000_000  # characters that a document's chunks may leave out between them


def stitched(chunks: Sequence[tuple[str, int | None]]) -> tuple[str, list[int]]:
    """The document, and where each chunk starts in it, from each one's text and stated start.

    Starts are believed if every chunk has one and they agree with the texts. Otherwise the chunks
    are taken to be in order, and one that opens as the last one closed overlaps it.
    """
    texts = [text for text, _ in chunks]
    starts = [start for _, start in chunks if start is not None and start >= 0]
    if len(starts) == len(texts) and (document := _by_offsets(texts, starts)) is not None:
        return document, starts
    return _in_order(texts)


def _by_offsets(texts: Sequence[str], starts: Sequence[int]) -> str | None:
    """None if the offsets are not in characters, or start again on each page."""
    if max(starts) > sum(map(len, texts)) + _MOST_GAP:
        return None
    pieces = []
    end = 0
    for start, text in sorted(zip(starts, texts, strict=True)):
        if start > end:
            gap = start - end
            pieces.append("\n\n".ljust(gap) if gap > 1 else " ")
        pieces.append(text[max(0, end - start) :])
        end = max(end, start + len(text))
    document = "".join(pieces)
    return document if all(map(document.startswith, texts, starts)) else None


def _in_order(texts: Sequence[str]) -> tuple[str, list[int]]:
    pieces = []
    starts = []
    end = 0
    previous = ""
    for text in texts:
        overlap = _overlap(previous, text)
        if not overlap and _wants_gap(previous, text):
            pieces.append("\n")
            end += 1
        starts.append(end - overlap)
        pieces.append(text[overlap:])
        end += len(text) - overlap
        previous = text
    return "".join(pieces), starts


def _wants_gap(previous: str, text: str) -> bool:
    """Most chunkers drop the white space at which they cut."""
    return bool(previous and text) and not (previous[-1].isspace() or text[0].isspace())


def _overlap(previous: str, text: str) -> int:
    """The length of the longest end of `previous` that `text` opens with."""
    opening = text[:_LEAST_OVERLAP]
    at = 0
    for _ in range(_MOST_TRIES if len(opening) == _LEAST_OVERLAP else 0):
        at = previous.find(opening, at + 1)
        if at < 0:
            break
        if text.startswith(previous[at:]):
            return len(previous) - at
    return 0
