-- Input:  generalizations (subset_key, consequent_key, consequent_count), each X' => Y; supports (itemset_key, support);
--         scale and product_type, as in `seed_generalizations.sql`.
-- Output: one row per generalization, with subset_confidence, the confidence of X' => Y, and confidence_bound, an upper
--         bound on that and on the confidence of its own generalizations.
-- A transaction that contains X' but not Y is also a counterexample for every subset of X'. With 10 counterexamples
-- and support(Y) = 90, no subset has a confidence above 90 / (90 + 10).
{#- `force_build_side` packs the table into one row, which cannot spill to disk, so skip it for a large table. #}

{% set support_lookup = supports if supports.row_count >= 1000000
    else force_build_side('(select itemset_key, support from ' ~ supports ~ ')') %}
select
    rules.*,
    itemsets.support::{{ product_type }} * {{ scale }} // antecedents.support as subset_confidence,
    rules.consequent_count::{{ product_type }} * {{ scale }}
    // (rules.consequent_count + (antecedents.support - itemsets.support)) as confidence_bound
from {{ generalizations }} as rules
inner join {{ support_lookup }} as antecedents on rules.subset_key = antecedents.itemset_key
inner join {{ support_lookup }} as itemsets on xor(rules.subset_key, rules.consequent_key) = itemsets.itemset_key
