"""A low default memory limit, for work whose memory DuckDB would otherwise let grow to most of the machine's RAM."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress

from apriori_sql.db.connections import Database, is_file_path
from apriori_sql.db.session import Session
from apriori_sql.errors import AprioriError
from apriori_sql.options.analysis import RunOptions
from apriori_sql.options.mining import MineOptions
from apriori_sql.transactions.transaction_set import TransactionSet

# The base limit grows in proportion for more than _DEFAULT_MAX_THREADS threads.
_BASE_MEMORY_MEGABYTES = 600
_DEFAULT_MAX_THREADS = 4
# The mean size of an item name from which the names dominate the memory that a write buffers.
_LONG_NAME_BYTES = 100
# The names that must fit in memory together: about one vector of 2,048 rules of 12 items on each of 4 threads.
_PINNED_NAME_COUNT = 100_000


@contextmanager
def limit_memory(
    db: Session, database: Database, options: RunOptions | MineOptions, extra_bytes: float
) -> Iterator[bool]:
    """Lower the thread count, and the memory limit to a base plus `extra_bytes`, so that DuckDB spills to disk earlier.

    Yield False and leave the settings unchanged if the caller gave a connection or `memory_limit`, or if the file has
    another connection.
    """
    if (
        not is_file_path(database)
        or options.memory_limit
        or db.fetch_scalar("select * from duckdb_connection_count()") > 1
    ):
        yield False
        return
    threads = options.threads or min(db.threads, _DEFAULT_MAX_THREADS)
    limit_bytes = _BASE_MEMORY_MEGABYTES * 10**6 * max(threads / _DEFAULT_MAX_THREADS, 1) + extra_bytes
    try:
        db.fetch_sql(f"set threads = {threads}; set memory_limit = '{min(limit_bytes, db.memory_limit):.0f}B'")
        yield True
    finally:
        # Restore the settings, since another thread may now share this database instance.
        db.fetch_sql(f"reset memory_limit; set threads = {db.threads}")


class MiningSession(Session):
    """A session that can limit the memory of the transaction that stores a run, and leave the search unlimited.

    DuckDB buffers whole row groups of NAME_rules, with every item name in full, and spills them only at its limit.
    """

    _limit_arguments: tuple[Database, MineOptions, float] | None = None

    def limit_write_memory(self, database: Database, options: MineOptions, transactions: TransactionSet) -> None:
        """Apply `limit_memory` to each later transaction, if the item names of `transactions` are long."""
        if transactions.statistics.item_type != "VARCHAR" or not is_file_path(database):
            return
        mean_bytes, total_bytes = self.fetch_sql(
            f"select weighted_avg(strlen(item), support), sum(strlen(item)) from {transactions.items}"
        )[0]
        if mean_bytes and mean_bytes >= _LONG_NAME_BYTES:
            # The item dictionary is a single row, which cannot spill, and a statement holds several copies of it.
            self._limit_arguments = database, options, _PINNED_NAME_COUNT * mean_bytes + 4 * total_bytes

    @contextmanager
    def open_transaction(self) -> Iterator[None]:
        arguments = None if self.in_transaction else self._limit_arguments
        with limit_memory(self, *arguments) if arguments else nullcontext(False) as is_limited:
            with super().open_transaction():
                yield
            if is_limited:
                # Closing the file would run this checkpoint without the limit. If it fails, the run is still stored.
                with suppress(AprioriError):
                    self.fetch_sql("checkpoint")
