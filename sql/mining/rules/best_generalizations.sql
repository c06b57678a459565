-- Input:  level, from `generalization_level.sql`; generalizations, its direct ones; optional previous, this template's
--         output for antecedents with one item less.
-- Output: one row per X => Y of the level that is redundant, or whose best_confidence makes a longer rule redundant.
--   best_confidence: best(X, Y) = max(confidence(X => Y), best(X - x, Y) for each x in X).
--   is_redundant: true if it is a rule, and a generalization has at least its confidence.
with confidences as (
    select antecedent_key, consequent_key, confidence, false as is_redundant
    from {{ level }}
    where confidence >= required_confidence
    {% if previous %}
    union all
    select
        rules.antecedent_key,
        rules.consequent_key,
        previous.best_confidence as confidence,
        rules.is_rule as is_redundant
    from {{ generalizations }} as rules
    inner join {{ previous }} as previous
        on rules.subset_key = previous.antecedent_key and rules.consequent_key = previous.consequent_key
    where previous.best_confidence >= rules.confidence and previous.best_confidence >= rules.lowest_confidence
    {% endif %}
)

select antecedent_key, consequent_key, max(confidence) as best_confidence, bool_or(is_redundant) as is_redundant
from confidences
group by antecedent_key, consequent_key
