-- Input:  rules, the confident ones; supports (itemset_key, support); thresholds (grp, transactions);
--         optional min_lift.
-- Output: one row per rule that meets min_lift, with the four counts from which every measure is computed.
-- A key is the XOR of its items' hashes, so itemset_key XOR antecedent_key is the consequent's key. An item has a
-- different code, and hash, in each group, so the join on keys needs no condition on grp.
select
    rules.grp,
    rules.itemset_key,
    rules.antecedent_key,
    rules.support,
    rules.antecedent_count,
    consequents.support as consequent_count,
    thresholds.transactions
from {{ rules }} as rules
inner join {{ supports }} as consequents on xor(rules.itemset_key, rules.antecedent_key) = consequents.itemset_key
inner join {{ thresholds }} as thresholds on rules.grp = thresholds.grp
{% if min_lift %}
where
    {{ meets_min_lift('rules.support', 'rules.antecedent_count', 'consequents.support', 'thresholds.transactions', min_lift) }}
{% endif %}
