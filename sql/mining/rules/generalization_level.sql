-- Input:  generalizations, the scored rows of `distinct_generalizations.sql`.
-- Output: one row per X' => Y whose confidence_bound reaches lowest_confidence, the lowest confidence of a rule that
--         it equals or generalizes. No other row, nor a generalization of one, can make a rule redundant.
with targets as (
    select *, least(required_confidence, if(is_rule, subset_confidence, null)) as lowest_confidence
    from {{ generalizations }}
)

select
    subset_key as antecedent_key,
    consequent_key,
    consequent_count,
    is_rule,
    subset_confidence as confidence,
    required_confidence,
    lowest_confidence
from targets
where confidence_bound >= lowest_confidence
