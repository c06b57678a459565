"""The search for frequent itemsets on a cluster, split into shards by each itemset's rarest item."""

from collections import defaultdict
from collections.abc import Collection
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from typing import Any

from apriori_sql.counting.counter import SupportCounter
from apriori_sql.counting.tuning import Tuning
from apriori_sql.db.session import SqlRelation, progress_logger
from apriori_sql.errors import AprioriError, UsageError
from apriori_sql.mining.limits import ItemsetLimit, LimitExceededError
from apriori_sql.mining.search import LevelStatistics, SearchResult, SearchSpace
from apriori_sql.spark import tasks
from apriori_sql.spark.cluster import Cluster

_SHARDS_SETTING = "spark.apriori.shards"
# By default there is one shard per this many occurrences of frequent items, and at least one per core.
_OCCURRENCES_PER_SHARD = 20_000_000


@dataclass(frozen=True)
class ShardedSearch:
    """`baskets` is a DataFrame with the columns of `spark/baskets.sql`."""

    cluster: Cluster
    tuning: Tuning
    baskets: Any

    def find_itemsets(self, counter: SupportCounter, space: SearchSpace, limit: ItemsetLimit) -> SearchResult:
        """Find every frequent itemset of `space`. Each task counts with its own counter, so `counter` is not used."""
        db = self.cluster.db
        with db.temp_table_scope() as kept_tables, self.cluster.tag_jobs():
            shards = db.create_table("spark/shards", items=space.items, shard_count=self._choose_shard_count(space))
            shard_nodes, reports = self._search_shards(space, limit, shards) if shards.row_count else (None, ())
            nodes = db.create_table("spark/nodes", required_prefixes=space.required_prefixes, shard_nodes=shard_nodes)
            kept_tables.append(nodes)
        return SearchResult(nodes, _merge_level_statistics(reports))

    def _choose_shard_count(self, space: SearchSpace) -> int:
        if (setting := self.cluster.spark.conf.get(_SHARDS_SETTING, None)) is None:
            occurrences = self.cluster.db.fetch_scalar(f"select coalesce(sum(support), 0) from {space.items}")
            return self.cluster.choose_partition_count(occurrences, _OCCURRENCES_PER_SHARD)
        if not setting.isdecimal() or not int(setting):
            raise UsageError(f"{_SHARDS_SETTING} must be a whole number from 1, not {setting!r}.")
        return int(setting)

    def _search_shards(
        self, space: SearchSpace, limit: ItemsetLimit, shards: SqlRelation
    ) -> tuple[SqlRelation, list[tasks.ShardReport]]:
        """Run one task per shard. Return the nodes of all shards, and each shard's report."""
        cluster = self.cluster
        rank_ranges = [range(*row) for row in cluster.db.fetch_all("spark/shard_rank_ranges", shards=shards)]
        progress_logger.info("Searching %d shards on Spark", len(rank_ranges))
        reports = cluster.context.accumulator({}, tasks.ShardReportAccumulator())
        with ExitStack() as cleanup:
            schema = "shard int, grp int, item_ids array<int>"
            shard_baskets = cluster.map_partitions(
                self.baskets, tasks.project_baskets, schema, cleanup, shards=shards, **vars(space)
            )
            nodes = cluster.map_partitions(
                shard_baskets.repartitionById(len(rank_ranges), "shard").drop("shard"),
                partial(tasks.search_shard, reports),
                "grp int, support long, path array<int>, perfect_codes array<int>",
                cleanup,
                tuning=self.tuning,
                limit=limit.copy_for_shard(),
                rank_ranges=rank_ranges,
                **vars(space),
            )
            # The nodes stay on the cluster until their total is known to be within `limit`.
            nodes = cluster.persist_frame(nodes, cleanup)

            def is_limit_exceeded() -> bool:
                return bool(_find_limit_error(limit.copy_for_shard(), reports.value.values()))

            with cluster.cancel_jobs_when(is_limit_exceeded):
                nodes.write.format("noop").mode("append").save()
            if error := _find_limit_error(limit, reports.value.values()):
                raise error
            if len(reports.value) < len(rank_ranges):
                raise AprioriError("Spark lost the totals of a shard, and stored results are unchanged. Retry.")
            return cluster.fetch_table("shard_nodes", nodes), list(reports.value.values())


def _find_limit_error(limit: ItemsetLimit, reports: Collection[tasks.ShardReport]) -> LimitExceededError | None:
    """Add the shards' totals to `limit`. Return an error if one shard or their sum exceeds it."""
    for report in reports:
        if report.limit_error:
            error = LimitExceededError(*report.limit_error)
            error.group_ids = report.largest_groups
            return error
        limit.itemset_count += report.itemset_count
        limit.node_count += report.node_count
    try:
        limit.check_totals()
    except LimitExceededError as error:
        max_itemset_count = max(report.itemset_count for report in reports)
        largest_reports = (report for report in reports if 2 * report.itemset_count >= max_itemset_count)
        error.group_ids = tuple(dict.fromkeys(group for report in largest_reports for group in report.largest_groups))
        return error
    return None


def _merge_level_statistics(reports: Collection[tasks.ShardReport]) -> dict[int, LevelStatistics]:
    """Return, for each level, the sum of the shards' candidates, and the time and method of the slowest shard."""
    levels: defaultdict[int, LevelStatistics] = defaultdict(LevelStatistics)
    for report in reports:
        for size, level in report.levels.items():
            slowest = max(level, levels[size], key=lambda statistics: statistics.seconds)
            levels[size] = LevelStatistics(
                levels[size].candidate_count + level.candidate_count, slowest.seconds, slowest.method
            )
    return dict(sorted(levels.items()))
