-- Input:  items (code, item), the frequent ones; has_constraints, true if they have in_antecedent and in_consequent.
-- Output: one row of lists that are indexed by item code.
-- Join it with `left join ... on true`: DuckDB may push a cross join down, and copy the lists into every row.
select
    {% if has_constraints %}
    list(in_antecedent order by code) as in_antecedent,
    list(in_consequent order by code) as in_consequent,
    {% endif %}
    list(item order by code) as items
from {{ items }}
