"""`rules`, `itemsets`, `bundles`, `pairs` and `related`.

Each returns a query on the stored tables, which runs when its rows are read. Given a path, the relation keeps the
file open for as long as it exists.
"""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any, Unpack

from duckdb import DuckDBPyRelation

from apriori_sql.analysis import browse
from apriori_sql.api.output import PendingRows
from apriori_sql.api.signatures import document_options
from apriori_sql.db.connections import Database, connect_for_relations, is_path
from apriori_sql.db.errors import translate_errors
from apriori_sql.db.session import Session, notice_logger
from apriori_sql.options.analysis import GroupOptions, ItemsetListOptions, ListOptions, RelatedOptions, RuleListOptions
from apriori_sql.options.keywords import ItemsetKeywords, PairKeywords, RelatedKeywords, RuleKeywords
from apriori_sql.store.stored_run import StoredRun, open_stored_run

# For each command, its options and the function that builds its queries.
_LISTINGS: Mapping[str, tuple[type[GroupOptions], Any]] = frozendict(
    rules=(RuleListOptions, browse.list_rules),
    itemsets=(ItemsetListOptions, browse.list_itemsets),
    bundles=(ItemsetListOptions, browse.list_bundles),
    pairs=(ListOptions, browse.list_pairs),
    related=(RelatedOptions, browse.list_related),
)


@document_options(RuleListOptions)
def rules(database: Database, **options: Unpack[RuleKeywords]) -> DuckDBPyRelation:
    """List a run's rules, filtered and sorted.

    Args:
        database: A DuckDB connection or a path.

    Returns:
        A relation with `rule_id`, the columns of NAME_rules, and any measures that the options ask for.

    Example:
        >>> rules("shop.duckdb", consequent="basil", sort="confidence", limit=5).show()
    """
    return _create_relation(database, "rules", options)


@document_options(ItemsetListOptions)
def itemsets(database: Database, **options: Unpack[ItemsetKeywords]) -> DuckDBPyRelation:
    """List a run's frequent itemsets, filtered and sorted.

    Args:
        database: A DuckDB connection or a path.

    Returns:
        A relation with the columns of NAME_itemsets.

    Example:
        >>> itemsets("shop.duckdb", item="bread", min_size=2).show()
    """
    return _create_relation(database, "itemsets", options)


@document_options(ItemsetListOptions)
def bundles(database: Database, **options: Unpack[ItemsetKeywords]) -> DuckDBPyRelation:
    """List a run's bundles: itemsets in which every pair occurs significantly more often than expected.

    Args:
        database: A DuckDB connection or a path.

    Returns:
        A relation with the columns of NAME_bundles, by default in descending order of `strength`.

    Example:
        >>> bundles("shop.duckdb", item="pasta").show()
    """
    return _create_relation(database, "bundles", options)


@document_options(ListOptions)
def pairs(database: Database, **options: Unpack[PairKeywords]) -> DuckDBPyRelation:
    """List a run's frequent pairs, with their observed and expected counts.

    Args:
        database: A DuckDB connection or a path.

    Returns:
        A relation with the columns of NAME_pairs, by default in descending order of `strength`.

    Example:
        >>> pairs("shop.duckdb", item="pasta", where="is_link").show()
    """
    return _create_relation(database, "pairs", options)


@document_options(RelatedOptions)
def related(database: Database, **options: Unpack[RelatedKeywords]) -> DuckDBPyRelation:
    """List each item's related items, best first. The run must have been mined with `related=True`.

    Args:
        database: A DuckDB connection or a path.

    Returns:
        A relation with the columns of NAME_related, ordered by item and rank.

    Example:
        >>> mine("shop.duckdb", related=True)
        >>> related("shop.duckdb", item="pasta", per_item=5).show()
    """
    return _create_relation(database, "related", options)


@contextmanager
def open_listing(database: Database, command: str, keywords: Mapping[str, Any]) -> Iterator[PendingRows]:
    """Yield the rows that the function named `command` would return for `keywords`."""
    options_class, build_queries = _LISTINGS[command]
    options = options_class.parse(keywords)
    with open_stored_run(database, options) as run:
        yield PendingRows(run.db, *build_queries(run, options))


def _create_relation(database: Database, command: str, keywords: Mapping[str, Any]) -> DuckDBPyRelation:
    options_class, build_queries = _LISTINGS[command]
    options = options_class.parse(keywords)
    connection = connect_for_relations(database, options.settings)
    with ExitStack() as on_failure:
        if is_path(database):
            on_failure.callback(connection.close)
        with Session(connection) as db, db.open_transaction(), translate_errors():
            query, _ = build_queries(StoredRun(db, options.name), options)
            relation = connection.sql(f"select * from {query}")
        on_failure.pop_all()
    for note in db.notes:
        notice_logger.warning("%s", note)
    return relation
