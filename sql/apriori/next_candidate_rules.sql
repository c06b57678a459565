-- Apriori, step 7: generate the candidate rules whose consequent is one item longer, for step 6.
-- Input:  rules, the confident rules with k consequent items; hash_seed.
-- Output: one row per candidate rule with k + 1 consequent items.
-- Two rules of one itemset are joined if their consequents differ only in the last item: ac => b and ab => c give
-- a => bc. Confidence cannot rise as the consequent grows, so a => bc can be confident only if both of them are.
select
    earlier.grp,
    earlier.itemset_key,
    earlier.support,
    xor(earlier.antecedent_key, {{ hash_item('later.last_consequent_item', hash_seed) }}) as antecedent_key,
    later.last_consequent_item,
    earlier.remaining_consequent_size - 1::smallint as remaining_consequent_size
from {{ rules }} as earlier
inner join {{ rules }} as later
    on
        earlier.itemset_key = later.itemset_key
        and xor(earlier.antecedent_key, {{ hash_item('earlier.last_consequent_item', hash_seed) }})
        = xor(later.antecedent_key, {{ hash_item('later.last_consequent_item', hash_seed) }})
        and earlier.last_consequent_item < later.last_consequent_item
where earlier.remaining_consequent_size > 0 and later.remaining_consequent_size > 0
