-- Input:  baskets (grp, item_ids); required_prefixes (grp, item_ids).
-- Output: one row per basket that contains every required item.
select baskets.grp, baskets.item_ids
from {{ baskets }} as baskets
inner join {{ required_prefixes }} as prefixes on baskets.grp = prefixes.grp
where list_bool_and(list_transform(prefixes.item_ids, lambda id: list_contains(baskets.item_ids, id)))
