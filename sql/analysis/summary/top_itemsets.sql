-- Input:  itemsets, NAME_itemsets; labels (item, label); limit.
-- Output: one row for each of the `limit` itemsets of highest support that have two or more items.
with top_itemsets as (
    select
        {{ list_group_values(by, 'itemsets') }} as group_texts,
        itemsets.items,
        itemsets.support_count,
        itemsets.support
    from {{ itemsets }} as itemsets
    where itemsets.size > 1
    order by itemsets.support desc, itemsets.items asc, group_texts asc
    limit {{ limit }}
)

select top_itemsets.group_texts, {{ lookup_labels('top_itemsets.items') }} as labels, top_itemsets.support_count
from top_itemsets
left join (select list(item) as items, list(label) as labels from {{ labels }}) as lookup on true
order by top_itemsets.support desc, top_itemsets.items asc, top_itemsets.group_texts asc
