-- A generalization of X => Y is X' => Y, where X' is a non-empty proper subset of X. It is direct if X' lacks one item.
-- Input:  rules (antecedent_key); supports (itemset_key, codes); hash_seed.
-- Output: one row per rule and direct generalization, with the rule's columns, removed_item and subset_key, the key of X'.
with removals as (
    select rules.*, unnest(antecedents.codes) as removed_item
    from {{ rules }} as rules
    inner join {{ supports }} as antecedents on rules.antecedent_key = antecedents.itemset_key
    where len(antecedents.codes) > 1
)

select *, xor(antecedent_key, {{ hash_item('removed_item', hash_seed) }}) as subset_key
from removals
