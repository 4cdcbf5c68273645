"""Collections to time, in BEIR's layout. Their grades say nothing about ranking quality."""

import gzip
import json
import re
from collections import Counter
from itertools import islice, product
from pathlib import Path

import numpy as np

from workbench.index.stopwords import ENGLISH_STOP_WORDS

QUERIES = 200
JUDGED = 100  # documents a query
GCIDE = Path("/usr/share/dictd/gcide.dict.dz")
LINUX = Path("/usr/share/doc/linux-doc-6.1/html/_sources")


def collection(name, work):
    """The folder for `debian`, `SIZE[,SEED[,LENGTH]]` or a BEIR folder's path."""
    if name != "debian" and not re.fullmatch(r"\d+(,\d+){0,2}", name):
        return Path(name).resolve()
    folder = Path(work, name)
    if not (folder / "queries.jsonl").exists():
        write(folder, *(debian() if name == "debian" else generated(*map(int, name.split(",")))))
    return folder


def write(folder, documents, queries):
    """`queries` is read last, so it may depend on the documents having been made."""
    (folder / "qrels").mkdir(parents=True, exist_ok=True)
    with (folder / "corpus.jsonl").open("w") as corpus:
        for number, (title, text) in enumerate(documents):
            print(json.dumps({"_id": f"d{number}", "title": title, "text": text}), file=corpus)
    lines = []
    grades = ["query-id\tcorpus-id\tscore\n"]
    for number, (text, judged) in enumerate(queries):
        lines.append(json.dumps({"_id": f"q{number}", "text": text}) + "\n")
        grades += [f"q{number}\td{doc}\t{grade}\n" for doc, grade in judged]
    (folder / "qrels" / "test.tsv").write_text("".join(grades))
    (folder / "queries.jsonl").write_text("".join(lines))


def generated(size, seed=1, length=60):
    """Invented words by Zipf's law. Each document dwells on a subject, and a query asks for one."""
    random = np.random.default_rng(seed)
    syllables = ["".join(pair) for pair in product("bdfgklmnprstvz", "aeiou")]
    stems = ("".join(parts) for n in range(2, 6) for parts in product(syllables, repeat=n))
    stems = list(islice(stems, 2000 + int(50 * (size * length) ** 0.5)))
    endings = random.choice(["", "", "s", "d", "ng", "rs", "ted", "ness"], len(stems))
    words = np.array([*sorted(ENGLISH_STOP_WORDS), *map(str.__add__, stems, endings)], object)
    shares = np.cumsum(1 / np.arange(3, len(words) + 3))

    def common(count):
        return shares.searchsorted(random.uniform(0, shares[-1], count))

    subjects = np.geomspace(len(ENGLISH_STOP_WORDS), len(words) / 10, 10**5).astype(int)
    subjects = random.choice(subjects, (max(QUERIES, size // 200), 10))
    subject_of = random.integers(len(subjects), size=size)
    dwelling = random.exponential(0.1, size)  # the share of a document's words from its subject

    def documents():
        for docs in np.array_split(np.arange(size), size // 10_000 + 1):
            lengths = 5 + random.gamma(4, length / 4, len(docs)).astype(int)
            doc = docs.repeat(lengths)
            own = subjects[subject_of[doc], random.integers(10, size=len(doc))]
            text = words[np.where(random.random(len(doc)) < dwelling[doc], own, common(len(doc)))]
            text[::12] += "."
            for tokens in np.split(text, lengths.cumsum()[:-1]):
                yield " ".join(tokens[:4]).title(), " ".join(tokens[4:])

    def queries():
        for number, subject in enumerate(subjects[:QUERIES]):
            asked = [*subject[: random.integers(2, 6)], *common(random.integers(5))]
            docs = np.flatnonzero(subject_of == number)[:JUDGED]
            grades = np.digitize(dwelling[docs], [0.06, 0.15, 0.25])
            yield " ".join(words[asked]), zip(docs, grades, strict=True)

    return documents(), queries()


def debian():
    """Passages of Debian's dict-gcide and linux-doc-6.1. A query is a few words from one."""
    texts = [
        gzip.decompress(GCIDE.read_bytes()),
        *map(Path.read_bytes, sorted(LINUX.rglob("*.txt"))),
    ]
    passages = []
    for text in texts:
        words = []
        for paragraph in text.decode(errors="replace").split("\n\n"):
            if len(words := words + paragraph.split()) >= 30:
                passages.append(" ".join(words))
                words = []
    random = np.random.default_rng(1)

    def queries():
        for doc in random.choice(len(passages) - 5, QUERIES, replace=False):
            words = re.findall("[A-Za-z]{3,}", passages[doc]) or ["empty"]
            asked = random.choice(words, random.integers(2, 9))
            yield " ".join(asked), [(doc, 3), *((doc + n, n % 2) for n in range(1, 5))]

    return (("", passage) for passage in passages), queries()


def chinese(work):
    """The folder of 50,000 documents, of 10 million characters that are drawn by Zipf's law."""
    folder = Path(work, "chinese")
    if not (folder / "queries.jsonl").exists():
        shares = 1 / np.arange(10, 4010)
        characters = np.arange(0x4E00, 0x4E00 + len(shares))
        codes = np.random.default_rng(1).choice(characters, 10**7, p=shares / shares.sum())
        codes[::15] = ord("，")
        texts = re.findall(".{200}", "".join(map(chr, codes.tolist())))
        write(folder, (("", text) for text in texts), [])
    return folder


def shapes(work):
    """Options for inputs of unusual shapes, by name. Each starts with its --corpus."""
    from workbench.formats.export import write_judgments
    from workbench.judgments.model import Judgments, Query

    top = Path(work, "shapes")
    base = collection("200000", work)
    random = np.random.default_rng(1)
    with (base / "corpus.jsonl").open() as lines:
        texts = [json.loads(line)["text"] for line in islice(lines, 50_000)]
    common = [word for word, _ in Counter(" ".join(texts[:2000]).split()).most_common(80)]

    def judged(name, corpus, queries, size=50_000, grades=20, doc_id="d{}".format):
        listed = {
            f"q{n}": Query(f"q{n}", text, "", {doc_id((n + d) % size): 1 for d in range(grades)})
            for n, text in enumerate(queries)
        }
        write_judgments(Judgments(listed), top / f"{name}.toml", overwrite=True)
        return ["--corpus", corpus, "--judgments", top / f"{name}.toml"]

    write(top / "long", (("", " ".join(texts[n::10])) for n in [*range(10)] * 5), [])
    for number, text in enumerate(texts):
        (top / "files" / f"{number % 100}").mkdir(parents=True, exist_ok=True)
        (top / "files" / f"{number % 100}" / f"{number}.md").write_text(text)
    short = [" ".join(text.split()[:4]) for text in texts]
    paragraphs = [" ".join(texts[n : n + 2]) for n in range(QUERIES)]
    with (chinese(work) / "corpus.jsonl").open() as lines:
        chinese_queries = [json.loads(line)["text"][:8] for line in islice(lines, QUERIES)]
    frequent = [" ".join(random.choice(common, 5)) for _ in range(QUERIES)]
    return {
        "paragraph-long queries": judged("paragraphs", base, paragraphs),
        "queries of common words": judged("common", base, frequent),
        "100,000 judgments in TOML": judged("many", base, short[:2000], grades=50),
        "a folder of 50,000 files": judged(
            "files", top / "files", short[:QUERIES], doc_id=lambda n: f"{n % 100}/{n}.md"
        ),
        "50,000 Chinese documents": judged("chinese", chinese(work), chinese_queries),
        "50 documents of 2 MB": judged("long", top / "long", short[:QUERIES], size=50),
    }


def trec_run(work, queries=6980, depth=1000):
    """A run and its qrels, shaped like MS MARCO's."""
    run, qrels, random = Path(work, "run.txt"), Path(work, "run.qrels"), np.random.default_rng(1)
    if not qrels.exists():
        judged = []
        with run.open("w") as file:
            for query in range(1_000_000, 1_000_000 + queries):
                docs = random.choice(8_800_000, depth, replace=False).tolist()
                scores = np.sort(random.uniform(5, 25, depth))[::-1].tolist()
                file.writelines(
                    f"{query} Q0 {doc} {rank} {score:.6f} bm25\n"
                    for rank, (doc, score) in enumerate(zip(docs, scores, strict=True), 1)
                )
                judged.append(f"{query} 0 {docs[int(depth ** random.random()) - 1]} 1\n")
        qrels.write_text("".join(judged))
    return run, qrels
