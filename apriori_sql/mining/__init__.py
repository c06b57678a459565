"""Mine a TransactionSet into result tables: search, select itemsets, generate rules, find bundles, publish."""
