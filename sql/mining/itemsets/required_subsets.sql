-- Input:  itemsets (grp, support, codes); items (grp, code, is_required, transactions).
-- Output: one row per itemset and required item; `codes` is the itemset without that item.
select
    itemsets.grp,
    items.transactions,
    itemsets.codes as superset_codes,
    itemsets.support as superset_support,
    list_filter(itemsets.codes, lambda code: code != items.code) as codes
from {{ itemsets }} as itemsets
inner join {{ items }} as items on itemsets.grp = items.grp and items.is_required
