-- Input:  bundles and pairs, NAME_bundles and NAME_pairs; options, the run's; limit.
-- Output: one row for each of the `limit` strongest bundles, with its pair of lowest adjusted lift, and the number of
--         bundles in the run.
with strongest as (
    select
        {{ list_group_values(by, 'bundles') }} as group_texts,
        {{ number_group_columns(by, 'bundles') }}bundles.rank,
        bundles.items,
        bundles.labels,
        bundles.support_count,
        bundles.strength,
        {{ 'bundles.customer_count' if options.customer else 'null as customer_count' }},
        {{ 'bundles.value' if options.value else 'null as value' }},
        count(*) over () as bundle_count
    from {{ bundles }} as bundles
    order by bundles.strength desc, bundles.rank asc, group_texts asc
    limit {{ limit }}
)

select
    strongest.group_texts,
    strongest.labels,
    strongest.support_count,
    [pairs.label_a, pairs.label_b] as pair_labels,
    pairs.support_count as pair_count,
    pairs.expected_count,
    strongest.customer_count,
    strongest.value,
    strongest.bundle_count
from strongest
inner join {{ pairs }} as pairs
    on
        pairs.is_link and list_has_all(strongest.items, [pairs.item_a, pairs.item_b])
        {% for column in by %}
        and strongest.group_{{ loop.index0 }} is not distinct from pairs.{{ column }}
        {% endfor %}
qualify row_number() over (
    partition by strongest.group_texts, strongest.rank order by pairs.adjusted_lift, pairs.item_a, pairs.item_b
) = 1
order by strongest.strength desc, strongest.rank asc, strongest.group_texts asc
