"""Each language's own stop words."""

from collections.abc import Callable

# Lucene's list.
# fmt: off
ENGLISH_STOP_WORDS = frozenset({
    "a", "an", "and", "are", "as", "at", "be", "but", "by", "for", "if", "in", "into", "is", "it",
    "no", "not", "of", "on", "or", "such", "that", "the", "their", "then", "there", "these",
    "they", "this", "to", "was", "will", "with",
})
# Tantivy has Snowball's lists for these. They hold only words of grammar, while the longer lists
# of other libraries also drop words such as "work" and "time".
_IN_TANTIVY = frozenset({
    "danish", "dutch", "finnish", "french", "german", "hungarian", "italian", "norwegian",
    "portuguese", "russian", "spanish", "swedish",
})
# fmt: on
# These have no list, but they shorten articles and pronouns to one letter, as in l'aigua.
_ELIDED = {"catalan": frozenset("dlmnst"), "irish": frozenset("bdm")}


def stop_word_test(language: str) -> Callable[[str], bool]:
    """A function that says whether a word in lower case is a stop word of the language."""
    if language in ("english", "porter"):
        return ENGLISH_STOP_WORDS.__contains__
    language = language.removesuffix("_porter")
    if language not in _IN_TANTIVY:
        return _ELIDED.get(language, frozenset()).__contains__

    from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

    kept = TextAnalyzerBuilder(Tokenizer.raw()).filter(Filter.stopword(language)).build().analyze
    return lambda word: not kept(word)
