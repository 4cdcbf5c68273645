"""Every reader gives a result or a WorkbenchError, whatever it is fed."""

import gzip
import io
import random
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from workbench.errors import WorkbenchError
from workbench.formats.corpus import Corpus
from workbench.formats.imported import read_raters
from workbench.formats.limits import MAX_DOCUMENT
from workbench.formats.qrels import read_judgments
from workbench.formats.queries import read_queries
from workbench.formats.runs import read_run


def read_corpus(path):
    return list(Corpus(path).read())


def read_folder(path):
    return read_corpus(path.parent)


def read_rankings(path):
    run = read_run(path)
    return [run.ranking(query_id) for query_id in run.query_ids]


def parquet():
    file = io.BytesIO()
    pq.write_table(pa.table({"id": ["1", "2"], "text": ["café", "b"]}), file, compression="none")
    return file.getvalue()


JSONL = '{"_id": "1", "title": "é", "text": "a b"}\n{"_id": 2, "text": "c", "m": {"n": [1]}}\n'
SHEET = 'qid,query,docid,rating,note\n1,"tv, é",a,1,x\n1,"tv, é",b,,\n2,hob,a,0.5,y\n'
SAMPLES = [
    (read_corpus, "c.jsonl", JSONL),
    (read_corpus, "c.jsonl.gz", gzip.compress(JSONL.encode(), mtime=0)),
    (read_corpus, "c.json", '[{"id": "1", "text": ["a", "b"]},\n {"id": 2, "text": "é"}]'),
    (read_corpus, "c.json", '{"d1": {"text": "a"},\n "d2": {"text": "b"}}'),
    (read_corpus, "c.csv", 'id,title,text\n1,é,"a,\nb"\n2,,c\n'),
    (read_corpus, "c.tsv", 'id\ttext\n1\t"a\nb"\n2\t"c ""d"""\n'),
    (read_corpus, "c.tsv", '"1"\t"a b"\n2\tc d\n'),
    (read_corpus, "c.trec", "<DOC>\n<DOCNO>1</DOCNO><HEAD>a &amp; b</HEAD>\nc &#233;</DOC>\n"),
    (read_corpus, "c.parquet", parquet()),
    (read_folder, "d.md", "---\ntitle: 'a'\n---\n# b #\n\nc\n"),
    (read_folder, "d.rst", "===\nabc\n===\n\nd\n"),
    (
        read_folder,
        "d.html",
        "<!DOCTYPE x><title>a</title><![if x]><p b='c'>d &#233;<script></script>",
    ),
    (read_queries, "q.jsonl", JSONL),
    (read_queries, "q.csv", SHEET),
    (read_queries, "q.txt", "1\ta b\n2\tc\n"),
    (read_queries, "q.trec", "<top>\n<num> Number: 1\n<title> a &amp; b\n<desc> c\n</top>\n"),
    (read_queries, "q.xml", '<?xml version="1.0"?><t><topic id="1"><query>a</query></topic></t>'),
    (read_judgments, "j.qrels", "1 0 a 1\n1 0 b%u0020c 0\n# d\n2 0 a -2\n"),
    (read_judgments, "j.csv", SHEET),
    (read_judgments, "j.tsv", "query-id\tcorpus-id\tscore\n1\ta\t1\n2\tb\t0\n"),
    (read_judgments, "j.jsonl", '{"qid": 1, "docid": "a", "rel": 1}\n' * 2),
    (read_judgments, "j.toml", 'format = 1\n[queries.q]\ntext = "a"\n[queries.q.grades]\nb = 1\n'),
    (
        read_judgments,
        "j.json",
        '{"judgmentRatings": [{"query": "a", "ratings": [{"docId": "b", "rating": "1.0"}]}]}',
    ),
    (read_raters, "j.csv", "query,docid,a,b\ntv,1,0,1\ntv,2,,3\n"),
    (read_rankings, "run", "1 Q0 a 1 2.5 t\n1 Q0 é 2 1.5 t\n2 Q0 a 1 1e3 t\n"),
]
JUNK = [bytes([code]) for code in b"\0\xff\r\n\t \"',;|#<>&[]{}\\=-.9"]
JUNK += [b"\xef\xbb\xbf", b"\xc2\xa0", b"\\ud800", b"null", b"nan", b"[]", b"{}", b"9" * 5000]


def damaged(content, rng):
    for _ in range(rng.randint(1, 3)):
        start, other = rng.randint(0, len(content)), rng.randint(0, len(content))
        end = start + rng.choice([0, 0, 1, 1, 3, 9, len(content)])
        patch = rng.choice([b"", rng.choice(JUNK), rng.choice(JUNK), content[other : other + 12]])
        content = content[:start] + patch + content[end:]
    return content


@pytest.mark.parametrize(("reader", "name", "sample"), SAMPLES, ids=range(len(SAMPLES)))
def test_damaged_files(reader, name, sample):
    path, rng = Path(name).absolute(), random.Random(1)
    sample = sample if isinstance(sample, bytes) else sample.encode()
    path.write_bytes(sample)
    assert reader(path)
    for _ in range(250):
        path.write_bytes(damaged(sample, rng))
        try:
            reader(path)
        except WorkbenchError as error:
            assert name in str(error) and len(str(error)) < 2000


READERS = [read_corpus, read_queries, read_judgments, read_run]


@pytest.mark.parametrize("reader", READERS)
def test_a_missing_file(reader):
    with pytest.raises(WorkbenchError, match=r"^gone: .*Check the path"):
        reader(Path("gone"))


def test_a_line_past_the_limit():
    Path("f.tsv").write_text("1\t" + "a" * MAX_DOCUMENT)
    for reader in READERS:
        with pytest.raises(WorkbenchError, match="line 1: the line is longer than the limit"):
            reader(Path("f.tsv"))


def test_a_document_past_the_limit():
    Path("d.txt").write_text("word\n" * (MAX_DOCUMENT // 5 + 1))
    with pytest.raises(WorkbenchError, match=r"d.txt: is longer than the limit"):
        read_corpus(Path())


def test_gzip_that_unpacks_past_the_limit():
    Path("f.jsonl.gz").write_bytes(gzip.compress(b" " * 1_000_000 + b"\n") * 999)
    for reader in READERS[:3]:
        with pytest.raises(WorkbenchError, match="unpacks to over"):
            reader(Path("f.jsonl.gz"))


@pytest.mark.parametrize("name", ["f.json", "f.jsonl"])
@pytest.mark.parametrize("start", ['{"a": ', '[{"a": '])
@pytest.mark.parametrize("reader", READERS[:3])
def test_nesting_past_the_limit(reader, name, start):
    Path(name).write_text(start + "[" * 200_000)
    with pytest.raises(WorkbenchError, match="nested past the limit"):
        reader(Path(name))


def test_xml_entities_neither_multiply_nor_read_files():
    Path("private").write_text("words")
    growing = "".join(f'<!ENTITY e{n} "{f"&e{n + 1};" * 10}">' for n in range(9))
    for entities in (f'{growing}<!ENTITY e9 "ha">', '<!ENTITY e0 SYSTEM "private">'):
        Path("q.xml").write_text(f"<!DOCTYPE t [{entities}]><topic><query>&e0;</query></topic>")
        with pytest.raises(WorkbenchError, match="is not valid XML"):
            read_queries(Path("q.xml"))
