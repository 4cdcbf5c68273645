"""The user's own retriever: loading it, calling it, and reading what it returns."""
