"""A search: from its clauses to probes, to fused scores, to pages."""
