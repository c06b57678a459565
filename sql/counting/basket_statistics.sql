-- Input:  baskets (ranks).
-- Output: one row, with the number of item pairs in all baskets and the length of the longest basket.
select
    coalesce(sum(len(ranks) * (len(ranks) - 1)), 0) // 2 as pair_count,
    coalesce(max(len(ranks)), 0) as max_length
from {{ baskets }}
