"""Execute a whole run: mine a TransactionSet, then store the result tables, views and run record."""

import os
import time
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from typing import Any

from apriori_sql.counting.tuning import Tuning
from apriori_sql.db.catalog import Catalog, QualifiedName
from apriori_sql.db.session import Session, progress_logger
from apriori_sql.errors import UsageError
from apriori_sql.mining.auto_support import mine_with_auto_support
from apriori_sql.mining.bundles import PairAnalysis, mine_bundles
from apriori_sql.mining.context import MiningContext
from apriori_sql.mining.hints import Hint, find_hint
from apriori_sql.mining.limits import Limits
from apriori_sql.mining.publish import publish_results
from apriori_sql.mining.related import (
    RelatedFunction,
    check_transaction_lengths,
    find_related_items,
    find_related_locally,
)
from apriori_sql.mining.search import SearchFunction, search_locally
from apriori_sql.mining.thresholds import MiningResult, mine_at_thresholds
from apriori_sql.mining.top_k import mine_top_k
from apriori_sql.options.mining import MineOptions, SourceOptions
from apriori_sql.store import macro, records, tables, views
from apriori_sql.store.registry import LOADED_SUFFIX, Creator, choose_format_version, list_run_tables, list_suffixes
from apriori_sql.transactions.constraints import ItemConstraints
from apriori_sql.transactions.joins import Join
from apriori_sql.transactions.taxonomy import note_unclassified_items
from apriori_sql.transactions.transaction_set import TransactionSet

# These options affect how and where a run executes, not its results. A Spark address may also contain a token.
_UNRECORDED_OPTIONS = ("name", "query", "memory_limit", "threads", "save_sql", "overwrite", "spark")


@dataclass(frozen=True)
class MiningInput:
    """The transactions to mine, their provenance, and the functions that search them.

    For a file, `store_rows(table_name, owner)` stores the loaded rows as one of the run's tables.
    """

    transactions: TransactionSet
    source_type: str
    source_table: QualifiedName | None = None
    # From `suggest_options`, for the command that the summary proposes.
    suggested_options: Mapping[str, str] = frozendict()
    store_rows: Callable[[QualifiedName, str], None] | None = None
    search: SearchFunction = search_locally
    find_related: RelatedFunction = find_related_locally


def list_written_suffixes(options: MineOptions) -> list[str]:
    """Return the suffixes of the tables and views that a run with `options` creates."""
    creators = [Creator.MINE, Creator.MINE_AS_VIEW]
    if options.taxonomy is not None:
        creators.append(Creator.TAXONOMY)
    if options.related:
        creators.append(Creator.RELATED)
    if options.file:
        creators.append(Creator.FILE)
    return list_suffixes(*creators)


def list_recorded_options(options: SourceOptions) -> dict[str, Any]:
    return {name: value for name, value in options.get_non_defaults().items() if name not in _UNRECORDED_OPTIONS}


def mine_and_store(
    db: Session,
    tuning: Tuning,
    run_name: QualifiedName,
    mining_input: MiningInput,
    options: MineOptions,
    start_time: float,
) -> records.RunRecord:
    """Mine, and replace the run's tables in one transaction. `start_time` is a value of `time.perf_counter`."""
    transactions = mining_input.transactions
    _check_sources_not_replaced(run_name, mining_input, options)
    if options.related:
        check_transaction_lengths(transactions)
    constraints = _resolve_constraints(db, transactions, options)
    limits = Limits.from_options(options)
    context = MiningContext(db, tuning, transactions, mining_input.search, options, limits, constraints)
    result, notes = _choose_support_and_mine(context)
    pair_analysis = mine_bundles(context, result.frequent, result.itemsets)
    if pair_analysis.has_reached_limit(db, options.max_bundles):
        notes.append(records.format_bundle_limit_note(options.max_bundles))
    hint = None if options.is_related_only else find_hint(context, result)
    related = None
    if options.related:
        related = find_related_items(transactions, options, constraints, mining_input.find_related)
    data_notes: list[str] = []
    if transactions.ancestors:
        data_notes += note_unclassified_items(db, transactions.item_dictionary, transactions.ancestors)
    data_notes += transactions.item_counts.notes + transactions.attribute_notes

    @macro.check_macro_owner(db, run_name)
    def write_run(catalog: Catalog) -> records.RunRecord:
        if catalog.get_entry(run_name.with_suffix("contrasts")):
            records.check_same_kind(records.find_record(catalog, run_name), is_comparison=False)
        views.drop_definitions(catalog, run_name)
        if mining_input.store_rows:
            mining_input.store_rows(run_name.with_suffix(LOADED_SUFFIX), tables.format_owner(run_name))
        itemset_count, rule_count = publish_results(context, catalog, run_name, result, pair_analysis, related)
        record = records.RunRecord(
            name=run_name,
            source=transactions.rows.display_name,
            options=list_recorded_options(options),
            transactions=transactions.statistics.transaction_count,
            distinct_items=transactions.statistics.distinct_item_count,
            itemsets=itemset_count,
            rules=rule_count,
            seconds=round(time.perf_counter() - start_time, 3),
            finished_at=datetime.now(UTC).replace(tzinfo=None, microsecond=0),
            notes=notes + db.notes + data_notes,
            origin=_serialize_origin(context, mining_input, run_name, hint, pair_analysis),
            format_version=choose_format_version(options),
        )
        records.write_record(catalog, record)
        views.define_views(catalog, record)
        return record

    progress_logger.info("Storing the results")
    return tables.run_write_transaction(db, run_name, list_written_suffixes(options), write_run)


def _check_sources_not_replaced(run_name: QualifiedName, mining_input: MiningInput, options: MineOptions) -> None:
    """Raise UsageError if the source or a joined table has the name of one of the run's result tables."""
    result_keys = {run_name.with_suffix(suffix).key for suffix in list_run_tables(options) if suffix != LOADED_SUFFIX}
    joined_tables = [join.source.name for join in mining_input.transactions.rows.joins]
    for table in (mining_input.source_table, *joined_tables):
        if table and table.key in result_keys:
            raise UsageError(f"{table.display_name} would be replaced by this run's results. Choose another --name.")


def _resolve_constraints(db: Session, transactions: TransactionSet, options: MineOptions) -> ItemConstraints | None:
    if not options.is_constrained:
        return None
    is_case_merged = transactions.rows.is_case_merged
    constraints = ItemConstraints.resolve(db, transactions.items, options, is_case_merged, must_match=True)
    constraints.check_required(db, transactions)
    return constraints


def _choose_support_and_mine(context: MiningContext) -> tuple[MiningResult, list[str]]:
    """Return the result, and notes on any support count that was chosen automatically."""
    options = context.options
    if options.top:
        return mine_top_k(context, options.top)
    if options.min_support or options.min_count or options.by or options.is_related_only:
        return mine_at_thresholds(context), []
    return mine_with_auto_support(context)


def _serialize_origin(
    context: MiningContext,
    mining_input: MiningInput,
    run_name: QualifiedName,
    hint: Hint | None,
    pair_analysis: PairAnalysis,
) -> dict[str, Any]:
    """Return the run record's `origin`. Its keys, at every depth, are stored in users' databases."""
    transactions = context.transactions

    def serialize_name(table: QualifiedName | None) -> list[str] | None:
        if table is None:
            return None
        # A database is named after its file, which may be renamed, so omit the name of the run's own database.
        if table.database == run_name.database:
            return [table.schema, table.name]
        return [table.database, table.schema, table.name]

    def serialize_join(join: Join) -> dict[str, Any]:
        return {
            "table": serialize_name(join.source.name),
            "file": join.file and str(join.file),
            "shown": join.source.display_name,
            "own_key": join.source_key,
            "key": join.key,
        }

    return {
        "kind": mining_input.source_type,
        "table": serialize_name(
            run_name.with_suffix(LOADED_SUFFIX) if mining_input.store_rows else mining_input.source_table
        ),
        "shape": transactions.rows.mapping.serialize_fields(),
        "joins": [serialize_join(join) for join in transactions.rows.joins],
        "has_taxonomy": bool(transactions.ancestors),
        "fingerprint": asdict(transactions.item_counts.fingerprint),
        "is_case_merged": transactions.rows.is_case_merged,
        "is_query": context.options.query is not None,
        "attached": [attachment.name for attachment in context.options.attach],
        "hint": hint and hint.text,
        "hint_group": hint and hint.group,
        "removed_link_count": pair_analysis.removed_link_count,
        "suggested_options": dict(mining_input.suggested_options),
        "stamp": os.urandom(16).hex(),
    }
