-- Input:  stored_items (NAME_items); items (reporting/related_items).
-- Output: (item, label) for each row of either input. An item that is frequent in any group has its label from NAME_items.
select item, label from {{ stored_items }}
union all
select items.item, items.label from {{ items }} as items
anti join {{ stored_items }} as stored_items on items.item = stored_items.item
