-- Input:  bounded_rules (passes_bound); exact_rules (p_value), those of them that do not pass the bound; alpha; adjust.
-- Output: one row per rule that passes Fisher's test. A rule that passes the bound is given a p-value of 0.
-- The family of tests is the group's rules that passed every threshold and constraint.
with tested as (
    select *, 0::double as p_value from {{ bounded_rules }} where passes_bound
    union all by name
    select * from {{ exact_rules }}
){% if adjust == 'fdr' %},

ranked as (
    select
        *,
        p_value * count(*) over (partition by grp)
        <= {{ alpha | literal }} * count(*) over (partition by grp order by p_value) as meets_critical_value
    from tested
)

-- Benjamini-Hochberg: keep every rule up to the largest p-value that is at most alpha * rank / number of tests.
select * exclude (p_value, meets_critical_value)
from ranked
qualify p_value <= max(p_value) filter (where meets_critical_value) over (partition by grp)
{% elif adjust == 'bonferroni' %}


select * exclude (p_value)
from tested
qualify p_value * count(*) over (partition by grp) <= {{ alpha | literal }}
{% else %}


select * exclude (p_value)
from tested
where p_value <= {{ alpha | literal }}
{% endif %}
