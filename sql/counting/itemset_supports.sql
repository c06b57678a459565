-- Input:  itemsets (codes), a temporary table; items (code, support), for the itemsets of one item;
--         optional supports (itemset, support), by rowid, for the longer ones.
-- Output: one row per itemset, plus its support, which may be 0.
select itemsets.*, coalesce({{ 'supports.support, ' if supports }}items.support, 0) as support
from {{ itemsets }} as itemsets
{% if supports %}
left join {{ supports }} as supports on itemsets.rowid = supports.itemset
{% endif %}
left join {{ items }} as items on case when len(itemsets.codes) = 1 then itemsets.codes[1] end = items.code
