-- Input:  counts, the rows of `bucket_counts.sql` summed over all partitions.
-- Output: one row per item and length bucket, as in `transactions/item_bucket_supports.sql`.
select item_id, length_bucket, support
from {{ counts }}
where item_id is not null
