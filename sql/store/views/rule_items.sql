-- Input:  numbered_rules, from numbered_rules.sql; by.
-- Output: one row per rule and item, with the item's side: the view NAME_rule_items.
with _apriori_numbered as not materialized (
    select * from {{ numbered_rules }}
)

{% for side in ['antecedent', 'consequent'] %}
select
    {% for column in by %}
    {{ column }},
    {% endfor %}
    rule_id,
    '{{ side }}' as side,
    unnest({{ side }}) as item
from _apriori_numbered
{{ 'union all' if loop.first }}
{% endfor %}
