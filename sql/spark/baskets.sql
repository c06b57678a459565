-- Input:  baskets, of one partition, from `transactions/baskets.sql`.
-- Output: one row per basket, cast to types that Spark supports.
select grp, size, length_bucket::integer as length_bucket, item_ids::integer[] as item_ids, long_transaction_id
from {{ baskets }}
