-- Input:  baskets, from `side_baskets.sql`.
-- Output: one row per item, with its number of baskets, and its total weight on each side.
select item_id, count(*) as basket_count, sum(target_weight)::bigint as target_count, sum(other_weight)::bigint as other_count
from (
    select weight * target::integer as target_weight, weight - target_weight as other_weight, unnest(item_ids) as item_id
    from {{ baskets }}
)
group by item_id
