-- Input:  relation (grp); log2_weight, a SQL expression: each row represents 2^log2_weight itemsets or rules.
-- Output: one row per group whose total is at least 1/50 of the largest group's, largest first.
-- The exponent is capped at 900 so that the sum fits in a DOUBLE.
with group_totals as (
    select grp, sum(pow(2, least({{ log2_weight }}, 900))) as total
    from {{ relation }}
    group by grp
)

select grp
from group_totals
qualify total >= max(total) over () / 50
order by total desc, grp asc
