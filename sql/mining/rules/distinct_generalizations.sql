-- Input:  rules, from `seed_generalizations.sql`, with one antecedent size; optional generalizations, the direct ones of
--         the previous `generalization_level.sql`, which have that size too; product_type.
-- Output: one row per distinct X' => Y of both inputs.
--   is_rule: true if it is one of the rules.
--   required_confidence: the lowest confidence of a rule that it generalizes, or NULL.
select
    subset_key,
    consequent_key,
    consequent_count,
    bool_or(is_rule) as is_rule,
    min(required_confidence)::{{ product_type }} as required_confidence
from (
    select antecedent_key as subset_key, consequent_key, consequent_count, true as is_rule, null as required_confidence
    from {{ rules }}
    {% if generalizations %}
    union all
    select subset_key, consequent_key, consequent_count, false as is_rule, lowest_confidence as required_confidence
    from {{ generalizations }}
    {% endif %}
)
group by subset_key, consequent_key, consequent_count
