"""A folder of judged queries: `queries.jsonl` and `qrels.txt`."""
