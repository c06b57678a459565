-- Input:  stored_table (NAME_itemsets); groups (reporting/groups); items (reporting/items); by, the group columns.
-- Output: one row per stored 2-itemset. It replaces reporting/pairs for a run that has no NAME_pairs.
--   leverage_count: leverage times the group's transaction count.
select
    report_groups._apriori_group as group_index,
    itemsets.rowid as row_id,
    itemsets.items,
    itemsets.support_count,
    itemsets.support_count
    - item_a.support_count::double * item_b.support_count / report_groups.transactions as leverage_count
from {{ stored_table }} as itemsets
inner join {{ groups }} as report_groups on {{ is_same_group('itemsets', 'report_groups', by) }}
inner join {{ items }} as item_a
    on report_groups._apriori_group = item_a.group_index and itemsets.items[1] = item_a.item
inner join {{ items }} as item_b
    on report_groups._apriori_group = item_b.group_index and itemsets.items[2] = item_b.item
where itemsets.size = 2
