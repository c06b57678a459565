-- Input:  groups (grp, transactions); either min_counts, a list indexed by grp, or min_support (a fraction) and min_count.
-- Output: one row per group, with min_count: the support that an itemset needs in that group.
-- The division rounds up, in integers: a min_support of 1/100 of 250 transactions gives (250 + 99) // 100 = 3.
select
    grp,
    transactions,
    {% if min_counts %}
    list_extract({{ min_counts | literal }}::bigint[], grp + 1) as min_count
    {% else %}
    greatest(
        (transactions::hugeint * {{ min_support.numerator }} + {{ min_support.denominator - 1 }}) // {{ min_support.denominator }},
        {{ min_count }}
    )::bigint as min_count
    {% endif %}
from {{ groups }}
