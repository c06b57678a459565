-- Input:  items (item, grp, rank); ancestors (member, ancestor).
-- Output: one row per pair of an item and its ancestor, lower rank first. No itemset may contain both.
select distinct
    least(member_items.rank, ancestor_items.rank) as first_rank,
    greatest(member_items.rank, ancestor_items.rank) as second_rank
from {{ ancestors }} as ancestors
inner join {{ items }} as member_items on ancestors.member = member_items.item
inner join {{ items }} as ancestor_items
    on (ancestors.ancestor, member_items.grp) = (ancestor_items.item, ancestor_items.grp)
