-- Input:  itemsets (grp, support, codes), from a probe; items, its frequent items; thresholds (grp, transactions).
-- Output: at most one row, the itemset of two or more items with the highest relative support, and its items' supports.
with most_frequent as (
    select itemsets.grp, itemsets.codes, itemsets.support, thresholds.transactions
    from {{ itemsets }} as itemsets
    inner join {{ thresholds }} as thresholds on itemsets.grp = thresholds.grp
    where len(itemsets.codes) > 1
    order by itemsets.support / thresholds.transactions desc, itemsets.codes asc
    limit 1
)

select
    most_frequent.grp,
    most_frequent.support,
    most_frequent.transactions,
    list(items.item::varchar order by items.code) as items,
    list(items.support) as item_supports
from most_frequent
inner join {{ items }} as items on list_contains(most_frequent.codes, items.code)
group by most_frequent.grp, most_frequent.support, most_frequent.transactions
