"""Analysis, and the inverted index on disk. Nothing here knows of k1 or b."""
