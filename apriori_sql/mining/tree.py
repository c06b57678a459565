"""The search tree: a table with one node per frequent extension, checked against the itemset limit as it grows.

`mining/search/first_level.sql` describes the columns. The nodes with one prefix form an equivalence class, and each
pair of nodes in a class gives a candidate.
"""

from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from apriori_sql.counting.tuning import Tuning, strategy_logger
from apriori_sql.db.session import Session, SqlRelation
from apriori_sql.mining.limits import ItemsetLimit


@dataclass(frozen=True)
class EquivalenceClassBatch:
    """Whole equivalence classes of one level, as an inclusive range of node ids."""

    level: int
    first_node_id: int
    last_node_id: int
    # The candidates of the next level that joining these nodes gives.
    candidate_count: int
    needs_split: bool = False
    # From `apriori/levels.sql`: whether the loop paused at this level, and the Unix time at which it was counted.
    is_paused: bool = False
    counted_at: float = 0

    def select_rows(self, table: SqlRelation) -> SqlRelation:
        """Return a query for the rows of `table` whose `node_id` is in this batch."""
        return SqlRelation(
            f"(select * from {table} where node_id between {self.first_node_id} and {self.last_node_id})"
        )


class _LevelTotals(NamedTuple):
    """A row of `mining/search/level_totals.sql`."""

    level: int
    inherited_perfect_count: int
    perfect_extension_count: int
    prefix_count: int
    node_count: int
    candidate_count: int
    batch_count: float
    last_node_id: int
    is_paused: bool
    counted_at: float


class SearchTree:
    def __init__(self, db: Session, tuning: Tuning, limit: ItemsetLimit, first_level: SqlRelation) -> None:
        self._db, self._tuning, self._limit = db, tuning, limit
        self.table = first_level
        # At level 1 the node id is the rank, and ranks have gaps where items were excluded.
        self.next_node_id: int = db.fetch_scalar(f"select coalesce(max(node_id), -1) + 1 from {first_level}")

    def add_nodes(self, nodes: SqlRelation) -> list[EquivalenceClassBatch]:
        """Insert and register `nodes`, whose ids start at `next_node_id`. Return one batch per level."""
        previous_row_count = self.table.row_count
        self.table = self._db.append_relation(self.table, nodes)
        return self.register_nodes(self.next_node_id) if self.table.row_count > previous_row_count else []

    def register_nodes(self, first_node_id: int, prefix_items: range | None = None) -> list[EquivalenceClassBatch]:
        """Count the nodes from `first_node_id` on toward the limit, and return one batch per level.

        Raise LimitExceededError if they prove that the result is too large. A shard passes `prefix_items` for level 1.
        """
        rows = self._db.fetch_all(
            "mining/search/level_totals",
            tree=self.table,
            first_node_id=first_node_id,
            prefix_items=prefix_items,
            tuning=self._tuning,
        )
        levels = []
        for level, level_rows in groupby(map(_LevelTotals._make, rows), attrgetter("level")):
            totals = list(level_rows)
            for row in totals:
                self._limit.record_nodes(
                    level, row.node_count, row.prefix_count, row.inherited_perfect_count, row.perfect_extension_count
                )
            self._limit.check_totals()
            self.next_node_id = max(self.next_node_id, max(row.last_node_id for row in totals) + 1)
            levels.append(
                EquivalenceClassBatch(
                    level,
                    first_node_id,
                    last_node_id=self.next_node_id - 1,
                    candidate_count=sum(row.candidate_count for row in totals),
                    needs_split=sum(row.batch_count for row in totals) > 1,
                    is_paused=totals[0].is_paused,
                    counted_at=totals[0].counted_at,
                )
            )
            first_node_id = self.next_node_id
        return levels

    def can_extend(self, batch: EquivalenceClassBatch) -> bool:
        return batch.candidate_count > 0 and batch.level < self._limit.max_depth

    def select_joinable_nodes(self, batch: EquivalenceClassBatch) -> SqlRelation:
        return SqlRelation(f"(select * from {batch.select_rows(self.table)} where join_partner_count > 0)")

    def split_batch(self, batch: EquivalenceClassBatch) -> list[EquivalenceClassBatch]:
        """Return batches that are small enough to extend in one statement. An equivalence class is never split."""
        if not batch.needs_split:
            return [batch]
        strategy_logger.debug("batches of equivalence classes")
        nodes = self.select_joinable_nodes(batch)
        rows = self._db.fetch_all("mining/search/batches", joinable_nodes=nodes, tuning=self._tuning)
        return [EquivalenceClassBatch(batch.level, *row) for row in rows]
