-- Input:  rules (grp, support), from a probe; top.
-- Output: one row per group that has rules, with its rule_count.
--   cutoff: the highest minimum support count that leaves at least `top` rules, or NULL if there are fewer.
with counts as (
    select
        grp,
        support,
        sum(count(*)) over (partition by grp order by support desc) as rule_count
    from {{ rules }}
    group by grp, support
)

select
    grp,
    max(rule_count) as rule_count,
    max(support) filter (where rule_count >= {{ top }}) as cutoff
from counts
group by grp
