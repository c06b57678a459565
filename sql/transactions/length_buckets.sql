-- Input:  baskets (grp, size, length_bucket).
-- Output: one row per group and length bucket, with its number of transactions and the sums of size and of size squared.
select grp, length_bucket, count(*) as transactions, sum(size) as size_sum, sum(size::bigint * size) as squared_size_sum
from {{ baskets }}
group by grp, length_bucket
