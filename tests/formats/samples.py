"""Small files, written as other programs write them."""

import json
from pathlib import Path

import openpyxl


def write(name, content):
    """Write bytes, text, or else JSON. A list goes one item a line if the name is .jsonl."""
    if not isinstance(content, str | bytes):
        is_lines = name.endswith(".jsonl")
        content = "\n".join(map(json.dumps, content)) if is_lines else json.dumps(content, indent=1)
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return Path(name)


def write_xlsx(name, **sheets):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for title, rows in sheets.items():
        sheet = workbook.create_sheet(title)
        for row in rows:
            sheet.append(row)
    workbook.save(name)
    return Path(name)


def pdf(text, trailer=""):
    """One page. The library finds the objects without a table of their places."""
    stream = f"BT /F 12 Tf 20 100 Td ({text}) Tj ET" if text else ""
    return f"""%PDF-1.4
1 0 obj <</Type /Catalog /Pages 2 0 R>> endobj
2 0 obj <</Type /Pages /Kids [3 0 R] /Count 1>> endobj
3 0 obj <</Type /Page /Parent 2 0 R /MediaBox [0 0 400 200] /Contents 4 0 R
/Resources <</Font <</F <</Type /Font /Subtype /Type1 /BaseFont /Helvetica>>>>>>>> endobj
4 0 obj <</Length {len(stream)}>> stream
{stream}
endstream endobj
trailer <</Root 1 0 R {trailer}>>
%%EOF""".encode()


def documents(batches):
    """Each document's searched fields, by its id."""
    return {
        doc_id: {name: batch.fields[name][at] for name in batch.searched}
        for batch in batches
        for at, doc_id in enumerate(batch.ids)
    }
