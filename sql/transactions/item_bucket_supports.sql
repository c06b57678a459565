-- Input:  baskets (size, length_bucket, item_ids); id_count, an exclusive upper bound on the item ids, or none.
-- Output: one row per item and length bucket. `support` counts the bucket's transactions that contain the item.
-- The modulo changes no value. It bounds the key, so that DuckDB can count in an array (a perfect hash aggregate).
select {{ '(item_id::uinteger %% %d)::integer as ' % id_count if id_count }}item_id, length_bucket, count(*) as support
from (select length_bucket, unnest(item_ids) as item_id from {{ force_parallel_scan(baskets, 'size', 20000) }})
group by all
