"""The only owner of Qdrant and of the SQL ledger."""
