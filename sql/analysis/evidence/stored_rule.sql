-- Input:  measures, NAME_measures; rule_id.
-- Output: one row with that rule's antecedent, consequent and group values as text, or no row if it does not exist.
select
    antecedent::varchar[] as antecedent,
    consequent::varchar[] as consequent,
    {{ list_group_values(by, 'rules') }} as group_values
from {{ measures }} as rules
where rule_id = {{ rule_id }}
