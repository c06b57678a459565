-- Input:  rules (NAME_rules); by. Optional fallbacks: fallback_items (item, support, support_count), the items that may be
--         recommended; pairs (NAME_pairs), which also needs items, min_lift and group_table.
-- Output: one row per reason to recommend the items of `consequent` to a basket that contains `antecedent`.
--         priority is 1 for a rule, 2 for a frequent pair (in each direction), 3 for a popular item.
select
    {{ number_group_columns(by, 'rules') }}1 as priority,
    'rule' as reason,
    rules.antecedent,
    rules.consequent,
    rules.confidence,
    rules.lift,
    rules.support
from {{ rules }} as rules
{% for left_item, right_item in [('item_a', 'item_b'), ('item_b', 'item_a')] if pairs %}
union all
select
    {{ number_group_columns(by, 'pairs') }}2 as priority,
    'pair' as reason,
    [pairs.{{ left_item }}] as antecedent,
    [pairs.{{ right_item }}] as consequent,
    pairs.support_count / antecedents.support_count as confidence,
    pairs.lift,
    pairs.support
from {{ pairs }} as pairs
inner join {{ items }} as antecedents
    on pairs.{{ left_item }} = antecedents.item and {{ is_same_group('pairs', 'antecedents', by) }}
inner join {{ fallback_items }} as consequents
    on pairs.{{ right_item }} = consequents.item and {{ is_same_group('pairs', 'consequents', by) }}
{% if min_lift %}
inner join {{ group_table }} as group_sizes on {{ is_same_group('pairs', 'group_sizes', by) }}
where {{ meets_min_lift('pairs.support_count', 'antecedents.support_count', 'consequents.support_count', 'group_sizes.transactions', min_lift) }}
{% endif %}
{% endfor %}
{% if fallback_items %}
union all
select
    {{ number_group_columns(by, 'fallback_items') }}3 as priority,
    'popular' as reason,
    [] as antecedent,
    [fallback_items.item] as consequent,
    fallback_items.support as confidence,
    1 as lift,
    fallback_items.support
from {{ fallback_items }} as fallback_items
{% endif %}
