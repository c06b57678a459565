"""`recommend` and `evaluate`."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Unpack, overload

from apriori_sql.analysis.evaluate import Evaluation, evaluate_rules, query_evaluation
from apriori_sql.analysis.recommend import recommend_for_basket, recommend_for_table
from apriori_sql.api.memory import limit_memory
from apriori_sql.api.output import PendingRows
from apriori_sql.api.signatures import document_options
from apriori_sql.counting.tuning import DEFAULT_TUNING
from apriori_sql.db.connections import Database
from apriori_sql.db.session import SqlRelation
from apriori_sql.options.analysis import EvaluateOptions, RecommendOptions, RunOptions
from apriori_sql.options.keywords import EvaluateKeywords, RecommendKeywords
from apriori_sql.options.types import Item, Source
from apriori_sql.store.stored_run import RowList, StoredRun, TableResult, open_stored_run

_BYTES_PER_RULE = 1000


@overload
def recommend(
    database: Database, *, basket: Item | Iterable[Item], **options: Unpack[RecommendKeywords]
) -> RowList: ...
@overload
def recommend(database: Database, *, baskets: Source, **options: Unpack[RecommendKeywords]) -> TableResult: ...
@document_options(RecommendOptions)
def recommend(
    database: Database,
    *,
    basket: Item | Iterable[Item] | None = None,
    baskets: Source | None = None,
    **options: Unpack[RecommendKeywords],
) -> RowList | TableResult:
    """Recommend items for one basket (`basket=`), or for each basket of a table (`baskets=`).

    An item appears once per basket, with its best reason. If the rules give fewer than `limit=` items, frequent pairs
    and then popular items fill the list. With `limit=`, a run that has related items uses those instead of rules and
    pairs.

    Args:
        database: A DuckDB connection or a path.
        basket: The items of one basket, by value or label.
        baskets: Many baskets: the name of a table or view, a relation, a data frame or a list of baskets.

    Returns:
        For `basket=`, a list with a dict per recommendation, best first, and the attributes `columns` and `notes`.
        For `baskets=`, a result with the name (`table`) and row count (`rows`) of the stored NAME_recommendations.

    Example:
        >>> [row["item"] for row in recommend("shop.duckdb", basket=["bread", "butter"], limit=3)]
    """
    parsed_options = RecommendOptions.parse({**options, "basket": basket, "baskets": baskets})
    if parsed_options.baskets is None:
        with open_stored_run(database, parsed_options) as run:
            return RowList(run.db, recommend_for_basket(run, parsed_options))
    with _open_run_with_memory_limit(database, parsed_options) as run:
        return recommend_for_table(run, parsed_options, DEFAULT_TUNING)


@document_options(EvaluateOptions)
def evaluate(database: Database, source: Source | None = None, **options: Unpack[EvaluateKeywords]) -> Evaluation:
    """Count a run's rules on other transactions, and store the old and new measures in NAME_evaluation.

    Args:
        database: A DuckDB connection or a path.
        source: The other transactions: the name of a table or view, a relation, a data frame or a list of baskets.
            Omit it to use `query=`.

    Returns:
        A result with the stored table's name (`table`) and row count (`rows`). Print it for a summary. With `offers=`,
        `hit_rate` is the leave-one-out hit rate of the recommendations, and `popular_hit_rate` that of popular items.

    Example:
        >>> evaluate("shop.duckdb", "april", offers=5).hit_rate
    """
    parsed_options = EvaluateOptions.parse(options)
    with _open_run_with_memory_limit(database, parsed_options) as run:
        return evaluate_rules(run, source, parsed_options, DEFAULT_TUNING)


@contextmanager
def open_result_table(
    database: Database, result: TableResult, options: RunOptions, brief_limit: int | None = None
) -> Iterator[PendingRows]:
    """Yield the rows that `recommend` or `evaluate` stored, in order.

    With `brief_limit`, yield only that many rows of an evaluation, with the columns that fit a screen.
    """
    with open_stored_run(database, options) as run:
        table = SqlRelation(result.name.qualified_sql)
        if isinstance(result, Evaluation):
            yield PendingRows(run.db, query_evaluation(run, brief_limit), table)
        else:
            yield PendingRows(run.db, SqlRelation(f"(select * from {table} order by transaction_id, rank)"))


@contextmanager
def _open_run_with_memory_limit(database: Database, options: RunOptions) -> Iterator[StoredRun]:
    """Open the run for writing, under `limit_memory`."""
    with (
        open_stored_run(database, options, writes=True) as run,
        limit_memory(run.db, database, options, _BYTES_PER_RULE * run.record.rules),
    ):
        yield run
