-- Input:  rules (NAME_rules, with the labels of each side if has_labels); by; group_types; item_type.
-- Output: one row per rule, with its sides as text: the view NAME_readable.
-- rule_key is the md5 of JSON such as [["north"],["basil","pasta"],["tomatoes"]]. The items are sorted as bytes, so
-- that the key does not depend on a collation.
select
    {{ list_columns(by, 'rules') }}md5(json_array(
        [{% for column in by %}{{ format_stable_text('rules.' ~ column, group_types[loop.index0]) }}, {% endfor %}]::varchar[],
        {% for side in ['antecedent', 'consequent'] %}
        list_transform(
            list_sort(list_transform(rules.{{ side }}, lambda member: encode({{ format_stable_text('member', item_type) }}))),
            lambda bytes: decode(bytes)
        ){{ ',' if loop.first }}
        {% endfor %}
    )::varchar) as rule_key,
    {% for side in ['antecedent', 'consequent'] %}
    list_aggregate(rules.{{ side }}{{ '_labels' if has_labels }}::varchar[], 'string_agg', ', ') as {{ side }},
    {% endfor %}
    (len(rules.antecedent) + len(rules.consequent))::integer as size,
    rules.support_count,
    rules.support,
    rules.confidence,
    rules.lift
from {{ rules }} as rules
