-- Input:  stored_table (NAME_bundles); pairs (NAME_pairs); groups (reporting/groups); by, the group columns;
--         optional_columns, the names of the columns from --customer and --value.
-- Output: one row per bundle, with the counts of its weakest pair, which is the pair with the lowest adjusted lift.
--   pair_indexes: the zero-based indexes of that pair in items, e.g. [0, 2] for the pair (a, c) of [a, b, c].
--   negated_rank: the sort key for reporting/top_rows, which takes the highest values.
with item_pairs as (
    select *, unnest(items) as item_b
    from (
        select
            {{ number_group_columns(by, 'bundles') }}bundles.rowid as row_id,
            bundles.items,
            unnest(bundles.items) as item_a
        from {{ stored_table }} as bundles
    )
),

weakest_pairs as (
    select
        item_pairs.row_id,
        [
            list_position(item_pairs.items, pairs.item_a) - 1, list_position(item_pairs.items, pairs.item_b) - 1
        ] as pair_indexes,
        pairs.support_count,
        pairs.expected_count
    from item_pairs
    inner join {{ pairs }} as pairs
        on
            item_pairs.item_a = pairs.item_a and item_pairs.item_b = pairs.item_b
            {% for column in by %}
            and item_pairs.group_{{ loop.index0 }} is not distinct from pairs.{{ column }}
            {% endfor %}
    qualify row_number() over (partition by item_pairs.row_id order by pairs.adjusted_lift, pair_indexes) = 1
)

select
    report_groups._apriori_group as group_index,
    bundles.rowid as row_id,
    bundles.items,
    bundles.support_count,
    bundles.rank,
    bundles.strength,
    bundles.adjusted_lift,
    {% for column in optional_columns %}
    bundles.{{ column }}::double as {{ column }},
    {% endfor %}
    -bundles.rank::integer as negated_rank,
    weakest_pairs.pair_indexes,
    weakest_pairs.support_count as pair_count,
    weakest_pairs.expected_count
from {{ stored_table }} as bundles
inner join {{ groups }} as report_groups on {{ is_same_group('bundles', 'report_groups', by) }}
inner join weakest_pairs on bundles.rowid = weakest_pairs.row_id
