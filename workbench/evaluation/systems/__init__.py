"""Whatever ranks documents for queries: a setting, a function or a run file."""
