-- Input:  baskets (grp, item_ids, target; weight if has_weights); is_target, the side to select, or none for both.
-- Output: one row per basket of that side that has a positive weight.
select grp, item_ids, target, {{ 'weight' if has_weights else 1 }}::bigint as weight
from {{ baskets }} as baskets
where baskets.target {{ 'is not null' if is_target is none else '= ' ~ is_target | literal }}{{ ' and baskets.weight > 0' if has_weights }}
