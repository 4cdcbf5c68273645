"""An OpenSearch or Elasticsearch index as a collection, rescored from the server's explanations."""
