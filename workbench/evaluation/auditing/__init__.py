"""Whether the judgments fit the corpus, a system's results, and each other."""
