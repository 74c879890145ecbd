"""The ledger: every question, its samples and its verdict, in SQLite."""
