-- Input:  items (support, min_count); groups; by.
-- Output: NAME_items, one row per frequent item of each group.
select
    {{ name_group_columns(by, 'grps') }}items.item,
    coalesce(items.label, items.item::varchar) as label,
    items.support as support_count,
    items.support / items.transactions as support
from {{ items }} as items
{% if by %}
inner join {{ groups }} as grps on items.grp = grps.grp
{% endif %}
where items.support >= items.min_count
order by items.grp asc, items.support desc, items.code asc
