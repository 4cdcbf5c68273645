"""The peers, each with Lucene's stop words and Snowball stems, and BM25 at k1 = 1.2, b = 0.75.

`build` goes from JSONL to an index on disk. `searchers` yields functions from queries and a depth
to results, one for each way of searching that may be the peer's fastest.
"""

import json

import Stemmer

from workbench.index.stopwords import ENGLISH_STOP_WORDS

THREADS = 2
STOP_WORDS = sorted(ENGLISH_STOP_WORDS)


def documents(folder):
    with (folder / "corpus.jsonl").open(encoding="utf-8") as lines:
        for record in map(json.loads, lines):
            yield record["_id"], f"{record.get('title', '')} {record['text']}"


class Bm25s:
    """Scores every posting when it indexes, and searches with numba."""

    def __init__(self, path):
        import bm25s

        self.path = path
        self.bm25s = bm25s
        self.stemmer = Stemmer.Stemmer("english")

    def tokens(self, texts, **options):
        return self.bm25s.tokenize(
            texts, stopwords=STOP_WORDS, stemmer=self.stemmer, show_progress=False, **options
        )

    def build(self, folder):
        index = self.bm25s.BM25(k1=1.2, b=0.75, backend="numba")
        index.index(self.tokens([text for _, text in documents(folder)]), show_progress=False)
        index.save(self.path, show_progress=False)

    def searchers(self):
        index = self.bm25s.BM25.load(self.path, show_progress=False)

        def search(texts, depth, threads):
            tokens = [words or [""] for words in self.tokens(texts, return_ids=False)]
            depth = min(depth, index.scores["num_docs"])
            return index.retrieve(tokens, k=depth, show_progress=False, n_threads=threads)

        yield lambda texts, depth: search(texts, depth, min(len(texts), THREADS))


class Tantivy:
    """Keeps frequencies and ids. It is spared positions, and the documents' text."""

    TOKENIZER = "english"

    def __init__(self, path):
        import tantivy

        self.tantivy = tantivy
        schema = tantivy.SchemaBuilder()
        schema.add_text_field("id", stored=True, tokenizer_name="raw", index_option="basic")
        schema.add_text_field("text", tokenizer_name=self.TOKENIZER, index_option="freq")
        self.analyzer = (
            tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple())
            .filter(tantivy.Filter.lowercase())
            .filter(tantivy.Filter.custom_stopword(STOP_WORDS))
            .filter(tantivy.Filter.stemmer("english"))
            .build()
        )
        path.mkdir(exist_ok=True)
        self.index = tantivy.Index(schema.build(), str(path))
        self.index.register_tokenizer(self.TOKENIZER, self.analyzer)

    def build(self, folder):
        writer = self.index.writer(256_000_000, THREADS)
        for doc_id, text in documents(folder):
            writer.add_document(self.tantivy.Document(id=doc_id, text=text))
        writer.commit()
        writer.wait_merging_threads()

    def searchers(self):
        searcher = self.index.searcher()
        schema = self.index.schema
        query = self.tantivy.Query

        def search(text, depth):
            terms = (
                query.term_query(schema, "text", t, "freq") for t in self.analyzer.analyze(text)
            )
            any_term = query.boolean_query([(self.tantivy.Occur.Should, term) for term in terms])
            return searcher.search(any_term, depth, count=False).hits

        yield lambda texts, depth: [search(text, depth) for text in texts]


class TantivyGrams(Tantivy):
    """Indexes each character and each pair of neighbours, as the workbench does for Chinese."""

    TOKENIZER = "grams"

    def __init__(self, path):
        super().__init__(path)
        grams = self.tantivy.TextAnalyzerBuilder(self.tantivy.Tokenizer.ngram(1, 2, False)).build()
        self.index.register_tokenizer(self.TOKENIZER, grams)


class Pisa:
    """Searches compressed lists, by MaxScore or by block-max WAND."""

    def __init__(self, path):
        from pyterrier_pisa import PisaIndex

        self.index = PisaIndex(str(path), "text", stops="lucene", threads=THREADS)

    def build(self, folder):
        self.index.index({"docno": doc_id, "text": text} for doc_id, text in documents(folder))
        self.index.bm25(1.2, 0.75)  # compresses the lists and works out their bounds

    def searchers(self):
        from functools import cache

        import pandas

        @cache
        def ranker(depth, algorithm):
            return self.index.bm25(1.2, 0.75, depth, query_algorithm=algorithm)

        def search(texts, depth, algorithm):
            queries = pandas.DataFrame({"qid": map(str, range(len(texts))), "query": texts})
            return ranker(depth, algorithm).transform(queries)

        yield lambda texts, depth: search(texts, depth, "maxscore")
        yield lambda texts, depth: search(texts, depth, "block_max_wand")


PEERS = {"bm25s": Bm25s, "tantivy": Tantivy, "PISA": Pisa, "tantivy n-grams": TantivyGrams}
