"""An OpenSearch or Elasticsearch index as a source: read-only, and rescored from explanations."""
