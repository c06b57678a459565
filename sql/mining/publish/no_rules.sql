-- Input:  itemsets, as stored, which supplies the column types; by.
-- Output: NAME_rules for a run with --no-rules: every column, and no rows.
select
    {% for column in by %}
    {{ column }},
    {% endfor %}
    items as antecedent,
    items as consequent,
    support_count,
    support_count as antecedent_count,
    support_count as consequent_count,
    support,
    support as confidence,
    support as lift
from {{ itemsets }}
limit 0
