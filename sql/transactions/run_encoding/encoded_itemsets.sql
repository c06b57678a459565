-- Input:  itemsets (itemset_id, grp, items), of a stored run; run_items (item_id, grp, item); ranked_items (item_id).
-- Output: one row per itemset whose items are all in `ranked_items`, with their ids as `codes`.
with members as (
    select itemset_id, grp, len(items) as size, unnest(items) as item from {{ itemsets }}
)

select members.itemset_id, list(ranked.item_id) as codes
from members
inner join {{ force_build_side('(select * from ' ~ run_items ~ ' where item_id in (select item_id from ' ~ ranked_items ~ '))') }} as ranked
    on members.grp = ranked.grp and members.item = ranked.item
group by members.itemset_id, members.size
having count(*) = members.size
