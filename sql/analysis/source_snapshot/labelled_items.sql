-- Input:  items (grp, item_id, item, support); labels (item, label); groups (grp); item_texts, or none for all items.
-- Output: one row per selected item of each of those groups, with its text and its label.
select items.grp, items.item_id, items.item, items.item::varchar as item_text, labels.label, items.support
from {{ items }} as items
inner join {{ labels }} as labels on items.item = labels.item
where
    items.grp in (select grp from {{ groups }})
    {% if item_texts is not none %}
    and list_contains({{ item_texts | literal }}::varchar[], items.item::varchar)
    {% endif %}
