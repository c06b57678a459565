-- Input:  baskets (ranks); weight, SQL for a basket's weight.
-- Output: one row per item, with the total weight of the baskets that contain it.
select rank::integer as rank, sum(weight)::bigint as weight
from (select {{ weight }} as weight, unnest(ranks) as rank from {{ force_parallel_scan(baskets, 'len(ranks)', 20000) }})
group by rank
