-- Input:  shards (rank, shard).
-- Output: one row per shard, in shard order, with the half-open range of the ranks of its prefix items.
select min(rank) as first_rank, max(rank) + 1 as stop_rank
from {{ shards }}
group by shard
order by shard
