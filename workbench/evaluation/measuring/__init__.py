"""The measures, and the arrays of judged ranks that they are worked out from."""
