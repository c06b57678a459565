"""Execute a whole comparison: find the contrasts of a TransactionSet, then store their table and the run record."""

import os
import time
from dataclasses import asdict
from datetime import UTC, datetime

from apriori_sql.db.catalog import Catalog, QualifiedName
from apriori_sql.mining.contrasts import ContrastMiner
from apriori_sql.mining.run import list_recorded_options
from apriori_sql.options.comparing import CompareOptions
from apriori_sql.store import records, tables
from apriori_sql.store.registry import TABLES
from apriori_sql.transactions.transaction_set import TransactionSet

SUFFIX = "contrasts"


def check_writable(catalog: Catalog, run_name: QualifiedName) -> None:
    records.check_same_kind(tables.check_writable(catalog, run_name, [SUFFIX]), is_comparison=True)


def compare_and_store(
    run_name: QualifiedName, transactions: TransactionSet, options: CompareOptions, start_time: float
) -> records.RunRecord:
    """Replace the comparison's table and record in one transaction. `start_time` is from `time.perf_counter`."""
    db, contrasts = transactions.db, ContrastMiner(transactions, options).find_contrasts()

    def write_comparison(catalog: Catalog) -> records.RunRecord:
        check_writable(catalog, run_name)
        record = records.RunRecord(
            name=run_name,
            source=transactions.rows.display_name,
            options=list_recorded_options(options),
            transactions=contrasts.transaction_count,
            distinct_items=contrasts.distinct_item_count,
            itemsets=tables.create_result_table(db, run_name, SUFFIX, contrasts.query, ()),
            rules=0,
            seconds=round(time.perf_counter() - start_time, 3),
            finished_at=datetime.now(UTC).replace(tzinfo=None, microsecond=0),
            notes=db.notes + transactions.item_counts.notes + transactions.attribute_notes,
            origin={
                "comparison": asdict(contrasts.sizes),
                "is_query": options.query is not None,
                "stamp": os.urandom(16).hex(),
            },
            format_version=TABLES[SUFFIX].first_format_version,
        )
        records.write_record(catalog, record)
        return record

    return tables.run_write_transaction(db, run_name, [SUFFIX], write_comparison)
