-- Input:  reasons (grp, antecedent).
-- Output: one row per distinct antecedent of a group. Shorter antecedents have lower ids.
select (row_number() over (order by len(items), items, grp))::integer as itemset_id, grp, items
from (select distinct grp, antecedent as items from {{ reasons }})
