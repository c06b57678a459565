-- Input:  rules, with their counts; supports (itemset_key, codes); scale; product_type.
-- Output: one row per rule X => Y, with the keys of X and Y, and the size of X.
--   confidence: multiplied by scale and rounded down. Two unequal fractions with denominators of at most n differ by at
--               least 1 / n^2, so with scale = n^2 these integers have exactly the order of the fractions.
select
    rules.antecedent_key,
    xor(rules.itemset_key, rules.antecedent_key) as consequent_key,
    rules.consequent_count,
    len(antecedents.codes)::integer as antecedent_size,
    rules.support::{{ product_type }} * {{ scale }} // rules.antecedent_count as confidence
from {{ rules }} as rules
inner join {{ supports }} as antecedents on rules.antecedent_key = antecedents.itemset_key
