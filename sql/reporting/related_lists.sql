-- Input:  stored_table (NAME_related); groups (reporting/groups); by, the group columns.
-- Output: one row per item of each group that has a list of related items.
--   row_count: the length of the list.
--   support_count: derived from the confidence, because NAME_items has no row for an infrequent item.
--   list_rank: round-robin order: each group's most frequent item, then each group's second...
with lists as (
    select
        report_groups._apriori_group as group_index,
        related.item,
        count(*) as row_count,
        round(any_value(related.pair_count / related.confidence))::bigint as support_count
    from {{ stored_table }} as related
    inner join {{ groups }} as report_groups on {{ is_same_group('related', 'report_groups', by) }}
    group by report_groups._apriori_group, related.item
),

ranked_lists as (
    select *, row_number() over (partition by group_index order by support_count desc, item asc) as frequency_rank
    from lists
)

select
    group_index,
    item,
    row_count,
    support_count,
    row_number() over (order by frequency_rank, group_index) as list_rank
from ranked_lists
