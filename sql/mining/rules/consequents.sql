-- Input:  rules (itemset_key, antecedent_key); supports (itemset_key, codes).
-- Output: one row per rule, with the codes of its consequent.
select itemsets.grp, list_filter(itemsets.codes, lambda code: not list_contains(antecedents.codes, code)) as codes
from {{ rules }} as rules
inner join {{ supports }} as itemsets on rules.itemset_key = itemsets.itemset_key
inner join {{ supports }} as antecedents on rules.antecedent_key = antecedents.itemset_key
