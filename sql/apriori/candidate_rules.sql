-- Apriori, step 5: generate the candidate rules: {a, b, c} gives bc => a, ac => b and ab => c.
-- Input:  rule_seeds, the frequent itemsets as `mining/rules/rule_seeds.sql` prepares them; hash_seed.
-- Output: one row per itemset and item that is moved from its antecedent to its consequent.
--   itemset_key, antecedent_key: the hash keys of the two itemsets. XOR with an item's hash removes that item.
--   remaining_consequent_size: how many more items step 7 may move.
with consequent_items as (
    select
        grp,
        itemset_key,
        support,
        antecedent_key,
        remaining_consequent_size,
        -- With a WHERE instead, DuckDB would expect few rows, and build the hash table of step 6 on this side.
        unnest(case when remaining_consequent_size > 0 then movable_items else [] end) as last_consequent_item
    from {{ rule_seeds }}
)

select
    grp,
    itemset_key,
    support,
    xor(antecedent_key, {{ hash_item('last_consequent_item', hash_seed) }}) as antecedent_key,
    last_consequent_item,
    remaining_consequent_size - 1::smallint as remaining_consequent_size
from consequent_items
