-- Input:  groups (transactions, pair_occurrences); items (item).
-- Output: one row of totals over all groups, with the SQL type of an item.
select
    (select sum(transactions) from {{ groups }}) as transactions,
    (select sum(pair_occurrences) from {{ groups }}) as pair_occurrences,
    count(distinct item) as distinct_items,
    typeof(any_value(item)) as item_type
from {{ items }}
