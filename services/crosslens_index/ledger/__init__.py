"""The SQL ledger: the truth about collections, items, jobs and the work that is still to do."""
