"""The storage format: a run's tables, its record in `apriori_runs`, and how both are replaced."""
