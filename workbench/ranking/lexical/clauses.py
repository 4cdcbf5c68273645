"""The parts of a query. Each yields postings, and is then scored as BM25 scores a term."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, product

from workbench.ranking.lexical.postings import Postings, PostingsReader

Terms = tuple[str, ...]


@dataclass(frozen=True)
class Term:
    """One term."""

    text: str

    @property
    def label(self) -> str:
        return self.text

    @property
    def terms(self) -> Terms:
        return (self.text,)

    @property
    def spellings(self) -> list[Terms]:
        """The sequences of terms that match the clause."""
        return [(self.text,)]

    def postings(self, reader: PostingsReader) -> Postings:
        return reader.terms([self.text])[0]


@dataclass(frozen=True)
class Phrase:
    """Clauses that stand side by side in one field. Stop words between them do not count."""

    parts: "tuple[Clause, ...]"

    @property
    def label(self) -> str:
        labels = (part.label.replace('"', "") for part in self.parts)
        return f'"{" ".join(labels)}"'

    @property
    def terms(self) -> Terms:
        return tuple(term for part in self.parts for term in part.terms)

    @property
    def spellings(self) -> list[Terms]:
        choices = product(*(part.spellings for part in self.parts))
        return [tuple(chain.from_iterable(choice)) for choice in choices]

    def postings(self, reader: PostingsReader) -> Postings:
        return reader.phrases(self.spellings)


@dataclass(frozen=True)
class Synonyms:
    """Terms and phrases that count as one word, with one tf and one df."""

    options: tuple[Term | Phrase, ...]

    @property
    def label(self) -> str:
        return f"({' | '.join(option.label for option in self.options)})"

    @property
    def terms(self) -> Terms:
        return tuple(dict.fromkeys(term for option in self.options for term in option.terms))

    @property
    def spellings(self) -> list[Terms]:
        return [terms for option in self.options for terms in option.spellings]

    def postings(self, reader: PostingsReader) -> Postings:
        if any(isinstance(option, Phrase) for option in self.options):
            return reader.phrases(self.spellings)
        return Postings.merged([option.postings(reader) for option in self.options])


Clause = Term | Phrase | Synonyms


def sequence_of(terms: Sequence[str]) -> Term | Phrase:
    return Term(terms[0]) if len(terms) == 1 else Phrase(tuple(map(Term, terms)))


def any_of(spellings: Iterable[Terms]) -> Clause:
    options = tuple(map(sequence_of, spellings))
    return options[0] if len(options) == 1 else Synonyms(options)
