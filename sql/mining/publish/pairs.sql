-- Input:  pairs, from `mining/bundles/pairs.sql`; labeled_items (code, item, label); groups; by; options.
-- Output: NAME_pairs, one row per frequent pair.
select
    {{ name_group_columns(by, 'grps') }}first_items.item as item_a,
    second_items.item as item_b,
    first_items.label as label_a,
    second_items.label as label_b,
    pairs.support as support_count,
    pairs.support / pairs.transactions as support,
    pairs.lift,
    pairs.expected_count,
    pairs.support / pairs.expected_count as adjusted_lift,
    pairs.strength,
    pairs.is_link{{ select_totals('pairs', options) }}{{ ',' if options.value }}
    {% if options.value %}
    pairs.utility * (1 - pairs.expected_count / pairs.support) as excess_value
    {% endif %}
from {{ pairs }} as pairs
inner join {{ labeled_items }} as first_items on pairs.code_a = first_items.code
inner join {{ labeled_items }} as second_items on pairs.code_b = second_items.code
{% if by %}
inner join {{ groups }} as grps on pairs.grp = grps.grp
{% endif %}
