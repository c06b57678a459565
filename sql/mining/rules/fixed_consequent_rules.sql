-- Input:  rule_seeds.
-- Output: one row per candidate rule whose consequent is exactly the items that cannot be in the antecedent.
select grp, itemset_key, support, antecedent_key, 0 as last_consequent_item, 0::smallint as remaining_consequent_size
from {{ rule_seeds }} as rule_seeds
where len(fixed_consequent) > 0 and rule_seeds.remaining_consequent_size >= 0
