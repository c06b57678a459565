-- Input:  length_buckets and item_bucket_supports, of one partition, from the templates of those names in `transactions/`.
-- Output: one row per row of either input; `item_id` is NULL in those of length_buckets. One Spark job then sums both.
select
    grp,
    null::integer as item_id,
    length_bucket,
    transactions,
    size_sum::bigint as size_sum,
    squared_size_sum::bigint as squared_size_sum,
    null::bigint as support
from {{ length_buckets }}
union all
select null as grp, item_id, length_bucket, null as transactions, null as size_sum, null as squared_size_sum, support
from {{ item_bucket_supports }}
