-- Input:  rules (itemset_key, antecedent_key); redundant_rules (antecedent_key, consequent_key).
-- Output: one row per rule that is not redundant.
select *
from {{ rules }} as rules
anti join {{ redundant_rules }} as redundant_rules
    on
        rules.antecedent_key = redundant_rules.antecedent_key
        and xor(rules.itemset_key, rules.antecedent_key) = redundant_rules.consequent_key
