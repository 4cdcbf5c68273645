"""How large an input may be. The limits are far above real use, and keep a refusal cheap."""

MAX_DOCUMENT = 32_000_000  # characters
MAX_LINE = MAX_DOCUMENT  # a JSONL or TSV document is one line
MAX_JSON_OBJECT = 256_000_000  # characters of a JSON file that can only be parsed whole
MAX_FIELDS = 500  # of a corpus, each of which costs every document a little
MAX_NESTED_FIELDS = 100  # keys of an object that is flattened to a field for each
MAX_YAML = 32_000_000  # characters
MAX_CELLS = 20_000_000  # of a sheet, from A1 to its last row and column
MAX_FILE = 256_000_000  # bytes of a file in a folder of documents
MAX_HTML_DEPTH = 5_000  # of <div> within <div>
MAX_PAGES = 20_000  # of a PDF
MAX_EXPANSION = 200  # unpacked size over packed size; text packs about 4 to 1

LONG_DOCUMENT = f"a document is longer than the limit of {MAX_DOCUMENT:,} characters. Split it."
DEEP_NESTING = "values are nested past the limit of about 1,000 levels. Flatten them."
BOMB = f"unpacks to over {MAX_EXPANSION} times its size, which is past the limit."


def is_bomb(packed: int, unpacked: int) -> bool:
    """Small files pass whatever their ratio, because they cost little to unpack."""
    return unpacked > max(MAX_DOCUMENT, packed * MAX_EXPANSION)
