-- Input:  items (item_id, min_count); supports (item_id, support) of each item together with the required prefix.
-- Output: one row per item that is frequent together with the required prefix, with that support.
select items.* replace (supports.support as support)
from {{ items }} as items
inner join {{ supports }} as supports on items.item_id = supports.item_id
where supports.support >= items.min_count
