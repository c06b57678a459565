-- Input:  items (NAME_items); related (NAME_related); by.
-- Output: one row per group and item that is frequent or in a list. A frequent item has its label from NAME_items.
select {{ list_columns(by, 'listed') }}listed.item, coalesce(frequent.label, listed.label) as label
from (
    select {{ list_columns(by) }}item, null as label from {{ items }}
    union
    select {{ list_columns(by) }}item, label from {{ related }}
    union
    select {{ list_columns(by) }}related_item, related_label from {{ related }}
) as listed
left join (select distinct item, label from {{ items }}) as frequent on listed.item = frequent.item
group by all
