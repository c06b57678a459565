-- Input:  items (item_id, grp, item, label), without the excluded ones; item_counts, from `item_counts.sql`.
-- Output: one row per item of the compared baskets. Its `support` is its count in the target, and its `code` is its id.
select
    items.item_id,
    items.item_id as code,
    items.grp,
    items.item,
    items.label,
    counts.target_count as support,
    counts.other_count,
    counts.basket_count
from {{ items }} as items
inner join {{ item_counts }} as counts on items.item_id = counts.item_id
