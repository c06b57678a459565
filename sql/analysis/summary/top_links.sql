-- Input:  pairs, the NAME_pairs of a run with --value; options, the run's; limit.
-- Output: one row for each of the `limit` links with the highest positive excess value.
select
    {{ list_group_values(by, 'pairs') }} as group_texts,
    [pairs.label_a, pairs.label_b] as labels,
    pairs.support_count,
    {{ 'pairs.customer_count' if options.customer else 'null as customer_count' }},
    pairs.value,
    pairs.excess_value
from {{ pairs }} as pairs
where pairs.is_link and pairs.excess_value > 0
order by pairs.excess_value desc, pairs.item_a asc, pairs.item_b asc, 1 asc  -- noqa: AM06
limit {{ limit }}
