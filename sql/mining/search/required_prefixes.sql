-- Input:  items (grp, item_id, code, min_count, is_required), the frequent items; required_item_count.
-- Output: one row per group in which every required item is frequent, with the itemset of those items.
select grp, list(code order by code) as codes, list(item_id) as item_ids, any_value(min_count) as min_count
from {{ items }}
where is_required
group by grp
having count(*) = {{ required_item_count }}
