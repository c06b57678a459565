-- Input:  items (code, item, label); has_labels; shown_items, those of them among which a label must be unique.
-- Output: one row per item, with its display label.
{% if has_labels %}
{% set known_items = shown_items %}
select items.code, items.item, labels.label
from {{ items }} as items
left join (
    {% include 'transactions/item_lookup/labels.sql' +%}
) as labels on items.item = labels.item
{% else %}
select code, item, item::varchar as label from {{ items }}
{% endif %}
