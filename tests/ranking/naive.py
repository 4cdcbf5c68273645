"""A scorer that is too plain to be wrong, and small random collections to try it on."""

import random
from collections import Counter
from itertools import pairwise, product
from math import log, log1p
from pathlib import Path
from statistics import fmean as mean

from tests.searching import Searching
from workbench.ranking.local import LocalCollection
from workbench.settings.setting import Setting

RANKERS = ["bm25", "robertson", "tfidf", "atire", "bm25l", "bm25plus"]
WORDS = [
    "alpha",
    "bravo",
    "charlie",
    "delta",
    "echo",
    "foxtrot",
    "golf",
    "hotel",
    "india",
    "juliet",
    "kilo",
    "lima",
    "november",
]
# Words that no document holds, and what each should be searched as.
SLIPS = {"alpah": ["alpha"], "charli": ["charlie"], "bravodelta": ["bravo", "delta"], "zzz": []}
SYNONYMS_FILE = "echo, golf, bravo alpha\nhotel => india, alpha\n"
_ECHO = (("bravo", "alpha"), ("echo",), ("golf",))
SYNONYMS = {**dict.fromkeys(_ECHO, _ECHO), ("hotel",): (("alpha",), ("india",))}
NUMERIC_LEVERS = ["phrase", "coverage", "exact.title", "exact.tags", "boost.votes"]


def source_of(documents, language="none"):
    if isinstance(documents, list):
        documents = {f"d{number}": text for number, text in enumerate(documents)}
    collection = LocalCollection.in_memory(documents, None, Setting(language=language))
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
    """The score of every result, by the manual. A clause is the word sequences that match it."""
    weights = {"title": 1, "text": 1} | setting.weights

    def words(doc_id, field):
        return documents[doc_id].get(field, "").split()

    def weighted(count):
        return {i: sum(w * count(words(i, name)) for name, w in weights.items()) for i in documents}

    def tf_of(clause):
        def count(text):
            starts = range(len(text))
            return sum(any(tuple(text[n : n + len(s)]) == s for s in clause) for n in starts)

        return {doc_id: tf for doc_id, tf in weighted(count).items() if tf}

    lengths = weighted(len)
    average = sum(lengths.values()) / len(documents)
    scores = {}

    def add(clause, weight):
        held = tf_of(clause)
        for i, tf in held.items():
            score = term_score(setting, tf, len(held), len(documents), lengths[i] / average)
            scores[i] = scores.get(i, 0) + weight * score

    sequence = _clauses(query, setting, known=lambda word: bool(tf_of([(word,)])))
    stopped = [((word,),) for word in setting.stop or ()]
    searched = [n for n, (clause, _) in enumerate(sequence) if clause not in stopped]
    terms = {}  # the clauses that stand for each term of the query
    for clause, slip in (sequence[n] for n in searched):
        add(clause, setting.fuzzy if slip else 1)
        terms.setdefault(slip or clause, set()).add(clause)
    for first, last in pairwise(searched):
        choices = product(*(clause for clause, _ in sequence[first : last + 1]))
        slip = sequence[first][1] or sequence[last][1]
        add(
            [sum(choice, ()) for choice in choices], setting.phrase * (setting.fuzzy if slip else 1)
        )

    held = Counter()
    for clauses in terms.values():
        for clause in clauses:
            held.update(dict.fromkeys(tf_of(clause), 1 / len(clauses)))
    asked = Counter(word for clause, _ in sequence for word in set(sum(clause, ())))
    logs = {i: log1p(d["votes"]) for i, d in documents.items() if d.get("votes") is not None}
    spread = max(logs.values(), default=0) - min(logs.values(), default=0)
    levels = {i: ((value - min(logs.values())) / (spread or 1)) ** 2 for i, value in logs.items()}
    for i in scores:
        scores[i] *= 1 + setting.coverage * held[i] / len(terms)
        for field, weight in setting.exact.items():
            spelt = (Counter(words(i, field)) & asked).total()
            scores[i] *= 1 + weight * (spelt / (len(words(i, field)) or 1)) ** 2
        if i in levels:
            weight = setting["boost.votes"]
            scores[i] *= (1 + weight * levels[i]) / (1 + weight * mean(levels.values()))

    count = len(terms)
    needed = {-1: count - 1, "50%": count // 2, "100%": count}.get(setting.min_match)
    needed = min(count, setting.min_match if needed is None else needed)
    low, high = {"3": (3, 3), "1:": (1, 1e9), ":2500": (0, 2500), None: (None, None)}[
        setting["filter.votes"]
    ]
    return {
        i: score
        for i, score in scores.items()
        if (needed <= 1 or held[i] >= needed)
        and (high is None or (i in logs and low <= documents[i]["votes"] <= high))
    }


def _clauses(query, setting, known):
    """Pairs of a clause and the slip that it stands for, if any."""
    synonyms = SYNONYMS if setting.synonyms else {}
    words = query.split()
    sequence = []
    while words:
        typed = next((t for t in synonyms if tuple(words[: len(t)]) == t), None)
        word = words[0]
        del words[: len(typed or [word])]
        meant = SLIPS.get(word) if setting.fuzzy else None
        if typed:
            sequence.append((synonyms[typed], ""))
        elif meant and all(map(known, meant)):
            sequence += [(((part,),), word) for part in meant]
        else:
            sequence.append((((word,),), ""))
    return sequence


class Draw(random.Random):
    """Few words and short texts, so that ties and terms in most documents are common."""

    def text(self, most):
        shares = [1 / (rank + 1) ** 1.5 for rank in range(len(WORDS))]
        return " ".join(self.choices(WORDS, shares, k=self.randint(0, most)))

    def documents(self):
        longest = self.choice([3, 10, 40])
        ids = map(str, self.sample(range(1000), self.choice([2, 30, 150])))
        return {"x": {"title": "alpha", "text": "bravo"}} | {
            doc_id: {"title": self.text(3), "text": self.text(longest)} for doc_id in ids
        }

    def query(self):
        return " ".join(self.choices([*WORDS, "unknown"], k=self.randint(1, 7)))

    def setting(self):
        weights = [{}, {}, {"title": 2.5}, {"title": 0}, {"title": 1000, "text": 0.001}]
        return Setting(self.choice(RANKERS), self.k1(), self.b(), self.choice(weights))

    def records(self):
        """Documents with fields that are not searched by default."""
        documents = self.documents()
        for record in documents.values():
            record["tags"] = self.text(2)
            record["votes"] = self.choice([None, 0, 3, self.randint(0, 5000)])
        documents["x"] |= {"tags": "alpha", "votes": 10}
        return documents

    def careless_query(self):
        words = [*WORDS[:8], *WORDS[:3], *SLIPS]
        return " ".join(self.choices(words, k=self.randint(1, 6)))

    def levers(self):
        """A setting with about a third of the levers on."""
        Path("synonyms.txt").write_text(SYNONYMS_FILE)
        changes = {key: self.weight() for key in [*NUMERIC_LEVERS, "fuzzy", "fields.tags"]} | {
            "min_match": self.choice([2, 3, -1, "50%", "100%"]),
            "filter.votes": self.choice(["3", "1:", ":2500"]),
            "stop": self.choice(["+alpha", "+bravo+echo"]),
            "synonyms": "synonyms.txt",
        }
        chosen = {key: value for key, value in changes.items() if self.random() < 0.35}
        return self.setting().changed({"fields.tags": 0, **chosen})

    def weight(self):
        return self.choice([0.001, 1, self.uniform(0.1, 3), self.uniform(0.1, 3), 1000])

    def k1(self):
        return self.choice([0, 1.2, self.uniform(0, 4), self.uniform(0, 4), 1000])

    def b(self):
        return self.choice([0, 1, self.random(), self.random()])
