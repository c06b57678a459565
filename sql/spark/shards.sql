-- Input:  items (item_id, grp, rank, support, min_count, transactions), the search space; shard_count, the maximum.
-- Output: one row per item, with the `shard` that searches the itemsets that have this item as prefix. Shards are
--         numbered from 0, and are contiguous ranges of ranks with about equal estimated cost.
-- An item's extensions are the higher-ranked items of its group. Its cost is its support times the sum of two estimates:
-- the extensions per basket, and the itemsets with this prefix that would be frequent if extensions were independent.
with extension_totals as (
    select
        item_id,
        rank,
        support,
        min_count,
        count(*) over extensions as extension_count,
        coalesce(sum(support) over extensions, 0) / transactions as extensions_per_basket
    from {{ items }}
    window extensions as (partition by grp order by rank rows between 1 following and unbounded following)
),

depths as (
    select
        *,
        least(extensions_per_basket / greatest(extension_count, 1), 0.999) as density,
        floor(least(ln(min_count / support) / ln(greatest(density, 1e-9)), extension_count / 2, 30)) as depth
    from extension_totals
),

costs as (
    select
        item_id,
        rank,
        support * (
            1 + extensions_per_basket
            + exp(lgamma(extension_count + 1) - lgamma(depth + 1) - lgamma(extension_count - depth + 1)) / 63
        ) as cost
    from depths
),

cumulative_costs as (
    select item_id, rank, (sum(cost) over (order by rank) - cost / 2) / sum(cost) over () as cost_fraction
    from costs
),

-- The running maximum keeps each shard contiguous, despite floating-point error in the sums.
assignments as (
    select
        item_id,
        rank,
        max(least(floor(cost_fraction * {{ shard_count }}), {{ shard_count - 1 }})) over (order by rank) as shard
    from cumulative_costs
)

select item_id, rank, (dense_rank() over (order by shard) - 1)::integer as shard
from assignments
