-- Input:  rules (grp, support, antecedent_count).
-- Output: at most one row, the rule with the highest confidence.
select grp, support, antecedent_count
from {{ rules }}
order by support / antecedent_count desc, support desc, grp asc
limit 1
