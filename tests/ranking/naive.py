"""A scorer that is too plain to be wrong, and small random collections to try it on."""

import random
from math import log

from tests.searching import Searching
from workbench.ranking.local import LocalCollection
from workbench.settings.setting import Setting

RANKERS = ["bm25", "robertson", "tfidf", "atire", "bm25l", "bm25plus"]
WORDS = [f"w{number}" for number in range(14)]


def source_of(documents, language="none"):
    if isinstance(documents, list):
        documents = {f"d{number}": text for number, text in enumerate(documents)}
    collection = LocalCollection.in_memory(documents, None, (), Setting(language=language))
    return Searching(collection, language=language)


def term_score(setting, tf, df, size, relative_length):
    """As in Trotman, Puurula and Burgess (2014), and in Lv and Zhai's two papers of 2011."""
    k1, norm = setting.k1, 1 - setting.b + setting.b * relative_length
    saturated = (k1 + 1) * tf / (k1 * norm + tf)
    shifted = tf / norm + 0.5
    return {
        "bm25": log(1 + (size - df + 0.5) / (df + 0.5)) * saturated,
        "robertson": log((size - df + 0.5) / (df + 0.5)) * saturated,
        "tfidf": log(size / df) * tf,
        "atire": log(size / df) * saturated,
        "bm25l": log((size + 1) / (df + 0.5)) * (k1 + 1) * shifted / (k1 + shifted),
        "bm25plus": log((size + 1) / df) * (saturated + 1),
    }[setting.ranker]


def naive_scores(documents, query, setting):
    def weighted(count):
        return {
            doc_id: sum(
                setting.weights.get(name, 1) * count(text.split()) for name, text in doc.items()
            )
            for doc_id, doc in documents.items()
        }

    lengths, scores = weighted(len), {}
    average = sum(lengths.values()) / len(documents)
    for term in query.split():
        counts = weighted(lambda words, term=term: words.count(term))
        held = {doc_id: tf for doc_id, tf in counts.items() if tf}
        for doc_id, tf in held.items():
            score = term_score(setting, tf, len(held), len(documents), lengths[doc_id] / average)
            scores[doc_id] = scores.get(doc_id, 0) + score
    return scores


class Draw(random.Random):
    """Few words and short texts, so that ties and terms in most documents are common."""

    def text(self, most):
        shares = [1 / (rank + 1) ** 1.5 for rank in range(len(WORDS))]
        return " ".join(self.choices(WORDS, shares, k=self.randint(0, most)))

    def documents(self):
        longest = self.choice([3, 10, 40])
        ids = map(str, self.sample(range(1000), self.choice([2, 30, 150])))
        return {"x": {"title": "w0", "text": "w1"}} | {
            doc_id: {"title": self.text(3), "text": self.text(longest)} for doc_id in ids
        }

    def query(self):
        return " ".join(self.choices([*WORDS, "unknown"], k=self.randint(1, 7)))

    def setting(self):
        weights = [{}, {}, {"title": 2.5}, {"title": 0}, {"title": 1000, "text": 0.001}]
        return Setting(self.choice(RANKERS), self.k1(), self.b(), self.choice(weights))

    def k1(self):
        return self.choice([0, 1.2, self.uniform(0, 4), self.uniform(0, 4), 1000])

    def b(self):
        return self.choice([0, 1, self.random(), self.random()])
