-- Input:  itemsets (grp, support, codes), which also has `items` if is_decoded; dictionary; is_text; groups; by;
--         transaction_count, a SQL expression.
-- Output: NAME_itemsets, one row per itemset.
select
    {{ name_group_columns(by, 'grps') }}{{ 'itemsets.items' if is_decoded else decode_items('itemsets.codes', is_text) }} as items,
    len(itemsets.codes)::integer as size,
    itemsets.support as support_count,
    itemsets.support / {{ transaction_count }} as support
from {{ itemsets }} as itemsets
{% if by %}
inner join {{ groups }} as grps on itemsets.grp = grps.grp
{% endif %}
{% if not is_decoded %}
left join {{ dictionary }} as dictionary on true
{% endif %}
