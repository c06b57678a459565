"""`explain` and `evidence`. Each reads the run and its source in one transaction."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Unpack

from apriori_sql.analysis.evidence import query_evidence
from apriori_sql.analysis.explain import Explanation, build_explanation
from apriori_sql.analysis.source_snapshot import SourceSnapshot
from apriori_sql.api.output import PendingRows
from apriori_sql.api.signatures import document_options
from apriori_sql.counting.tuning import DEFAULT_TUNING
from apriori_sql.db.connections import Database
from apriori_sql.options.analysis import EvidenceOptions, ExplainOptions
from apriori_sql.options.keywords import EvidenceKeywords, ExplainKeywords
from apriori_sql.store.stored_run import RowList, open_stored_run

__all__ = ["Explanation", "evidence", "explain", "open_evidence"]


@document_options(ExplainOptions)
def explain(database: Database, **options: Unpack[ExplainKeywords]) -> Explanation:
    """Trace a run level by level, or explain why one rule is present or missing.

    The trace shows each level's candidates, and whether each candidate rule met the thresholds. To explain one rule
    instead, give `antecedent=` and `consequent=`.

    Args:
        database: A DuckDB connection or a path.

    Returns:
        An explanation with `headline` (the conclusion), `rows` (the details, as dicts) and `markdown()`.

    Example:
        >>> print(explain("shop.duckdb", antecedent="bread", consequent="jam").headline)
    """
    parsed_options = ExplainOptions.parse(options)
    with open_stored_run(database, parsed_options) as run:
        return build_explanation(SourceSnapshot(run, DEFAULT_TUNING, parsed_options.source), parsed_options)


@document_options(EvidenceOptions)
def evidence(database: Database, **options: Unpack[EvidenceKeywords]) -> RowList:
    """List the transactions that contain an itemset, or that support or contradict a rule.

    Name an itemset with `item=`, or a rule with `antecedent=` and `consequent=`, or with `rule=`.

    Args:
        database: A DuckDB connection or a path.

    Returns:
        A list with a dict per transaction, and the attributes `columns` and `notes`. A transaction that contains the
        antecedent but not the consequent has the `verdict` "contradicts".

    Example:
        >>> evidence("shop.duckdb", antecedent="flour", consequent="sugar", only="contradicts", limit=5)
    """
    with open_evidence(database, **options) as result:
        return RowList(result.db, result.query)


@contextmanager
def open_evidence(database: Database, **options: Unpack[EvidenceKeywords]) -> Iterator[PendingRows]:
    """Yield the rows of `evidence` without fetching them, since they may not fit in Python's memory."""
    parsed_options = EvidenceOptions.parse(options)
    with open_stored_run(database, parsed_options) as run:
        snapshot = SourceSnapshot(run, DEFAULT_TUNING, parsed_options.source, with_ids=True)
        yield PendingRows(run.db, query_evidence(snapshot, parsed_options)).apply_limit(parsed_options.limit)
