-- Input:  rows, of NAME_evaluation; limit, which may be none; is_brief, to select only the columns that fit a terminal.
-- Output: one row per rule, the most significant change in confidence first.
select
    {% if is_brief %}
    {{ list_columns(by, 'rules') }}rules.antecedent_labels as antecedent,
    rules.consequent_labels as consequent,
    rules.confidence,
    rules.new_confidence,
    rules.change_p_value,
    rules.lift,
    rules.new_lift,
    {% if has_utility %}
    rules.new_value,
    {% endif %}
    rules.held
    {% else %}
    rules.*
    {% endif %}
from {{ rows }} as rules
order by rules.change_p_value asc nulls last, abs(rules.new_confidence - rules.confidence) desc, rules.rule_id asc
{% if limit is not none %}
limit {{ limit }}
{% endif %}
