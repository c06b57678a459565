-- Input:  itemsets (support, codes), the frequent ones of the target; items (code, item_id), the frequent ones.
-- Output: one row per itemset, with its sorted item_ids. Its rowid identifies it.
select itemsets.codes, list_select(lookup.item_ids, itemsets.codes) as item_ids, itemsets.support
from {{ itemsets }} as itemsets
left join (select list(item_id order by code) as item_ids from {{ items }}) as lookup on true
