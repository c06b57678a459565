-- Input:  items, from `source_items.sql` and ranked; item_weights (rank, weight), in units of 1 / weight_scale.
-- Output: one row per item, with the two divisors of score(a, b) = (W(a, b) / (W(a) + prior) / W(b)^0.2)^2.
-- The prior is the weight of 60 average occurrences. It lowers the scores of an item that has few.
-- An item without a category gets a unique negative one, so that it is never of the same category as another.
select
    items.rank,
    items.item_id,
    items.in_antecedent,
    items.is_recommendable,
    (case when items.category is null then -items.item_id else dense_rank() over (order by items.category) end)::integer as category,
    weights.weight + 60 * sum(weights.weight) over same_group / sum(items.support) over same_group as item_divisor,
    pow(weights.weight / {{ weight_scale }}, 0.2) as related_divisor
from {{ items }} as items
inner join {{ item_weights }} as weights on items.rank = weights.rank
window same_group as (partition by items.grp)
