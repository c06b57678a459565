-- Input:  items (item); constraints, an ItemConstraints.
-- Output: the input rows, plus `in_antecedent` and `in_consequent`, true if that side of a rule may contain the item,
--         and `is_required`, true if every itemset must contain it.
select
    *,
    {% for side, other_side in [('antecedent', 'consequent'), ('consequent', 'antecedent')] %}
    item::varchar not in (select unnest({{ constraints.get_items('exclude', other_side ~ '_has') | literal }}::varchar[]))
    {% if side ~ '_from' in constraints.items_by_option %}
    and item::varchar in (select unnest({{ constraints.get_items(side ~ '_from') | literal }}::varchar[]))
    {% endif %}
    as in_{{ side }},
    {% endfor %}
    list_contains({{ constraints.get_items('antecedent_has', 'consequent_has') | literal }}::varchar[], item::varchar) as is_required
from {{ items }}
