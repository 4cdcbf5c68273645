"""Grades that 0.1.0 stored on files whose text is now read differently."""

from tests.formats.samples import write

FILES = {
    "a.html": "<title>Zebras | Zoo</title><nav>Pricing</nav><h1>Zebras</h1><p>Zebra stripes</p>",
    "b.md": "---\ndraft: false\ndescription: On zebras\n---\n"
    "# [Zebra](z.md) foals\n\nThey *run*.\n",
    "c.md": "# Herds\n\n## Size\n\nA [zebra](z.md) herd.\n\n* one\n* two\n",
    "d.rst": "Manes\n=====\n\nA zebra has one.\n",
    "e.txt": "Zebra crossings\n",
}
# As 0.1.0 wrote it for these files.
JUDGMENTS = """\
format = 1

[queries.q]
text = "zebra"

[queries.q.grades]
"a.html" = 1
"b.md" = 1
"c.md" = 1
"d.rst" = 1
"e.txt" = 1

[queries.q.details]
"a.html" = { fingerprint = "988b:c01596394f24" }
"b.md" = { fingerprint = "988b:80cad965ac70" }
"c.md" = { fingerprint = "988b:16de5cfd97e1" }
"d.rst" = { fingerprint = "988b:5838a62b1673" }
"e.txt" = { fingerprint = "988b:a31949dd2b5c" }
"""


def test_they_still_count(cli):
    for name, text in FILES.items():
        write(f"d/{name}", text)
    write("judgments/d.toml", JUDGMENTS)
    assert cli("score", "--corpus", "d", "-m", "P@5", "--format", "json").json()["mean"]["P@5"] == 1
    assert cli("check", "--corpus", "d").status == 0
