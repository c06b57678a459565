-- Input:  baskets (last_rank, mask_0, mask_1, ...) of dense data; mask_indexes; weight_unit, set if they have a multiplicity.
-- Output: one row per group and distinct mask, with its multiplicity: the number of baskets that have it.
-- This is the projected database of the group's empty prefix. Its prefix_item is negative, so that it is no item's rank.
select -1 - last_rank as prefix_item, mask_{{ mask_indexes | join(', mask_') }}, {{ 'sum(multiplicity)::bigint' if weight_unit else 'count(*)' }} as multiplicity
from {{ baskets }}
group by all
