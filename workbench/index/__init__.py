"""Analysis, the document store, and what is built from it. Nothing here knows of k1 or b."""
