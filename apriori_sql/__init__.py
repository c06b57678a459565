"""Frequent itemsets and association rules, mined in SQL by DuckDB."""

from apriori_sql.errors import AprioriError, ConflictError, DatabaseLockedError, LimitError, ResourceError, UsageError

# Importing DuckDB on first use keeps `--help` quick.
lazy from apriori_sql.api.browsing import bundles, itemsets, pairs, related, rules
lazy from apriori_sql.api.comparing import Comparison, compare
lazy from apriori_sql.api.explaining import evidence, explain
lazy from apriori_sql.api.loading import load
lazy from apriori_sql.api.mining import mine
lazy from apriori_sql.api.recommending import evaluate, recommend
lazy from apriori_sql.api.reporting import report
lazy from apriori_sql.api.run import Run, drop, open_run, runs

__version__ = "0.2.0"

__all__ = [
    "AprioriError",
    "Comparison",
    "ConflictError",
    "DatabaseLockedError",
    "LimitError",
    "ResourceError",
    "Run",
    "UsageError",
    "bundles",
    "compare",
    "drop",
    "evaluate",
    "evidence",
    "explain",
    "itemsets",
    "load",
    "mine",
    "open_run",
    "pairs",
    "recommend",
    "related",
    "report",
    "rules",
    "runs",
]
