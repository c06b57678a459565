-- Input:  items (grp, rank, frequency_rank, support, transactions).
-- Output: one row, with the fields of ItemStatistics. The counting strategy is chosen from them.
select
    coalesce(max(rank + frequency_rank) + 1, 0) as rank_count,
    coalesce(max(frequency_rank) + 1, 0) as max_group_items,
    coalesce(sum(support) / sum(transactions), 1) as density,
    coalesce(max(transactions), 0) as max_group_transactions,
    coalesce(sum(support), 0) as occurrence_count,
    coalesce(max(grp), 0) > 0 as has_groups
from {{ items }}
