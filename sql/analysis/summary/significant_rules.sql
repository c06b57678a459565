-- Input:  rules, from `test_counts.sql`; p_values, with one row per distinct combination of their four counts.
-- Output: one row per rule that passes Fisher's test at 0.05 with Bonferroni's correction.
select rules.*
from {{ rules }} as rules
inner join {{ p_values }} as p_values
    on
        {% for column in ['support_count', 'antecedent_count', 'consequent_count', 'transactions'] %}
        {{ 'and ' if not loop.first }}rules.{{ column }} = p_values.{{ column }}
        {% endfor %}
where p_values.p_value <= 0.05 * exp(-rules._apriori_log_test_count)
