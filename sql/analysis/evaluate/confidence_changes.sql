-- Input:  new_counts, from `new_counts.sql`.
-- Output: one row per distinct combination of old and new counts in which the confidence changed.
-- Each change is expressed as the four counts of a rule, so that the one-sided Fisher test for rules applies. Over the
-- old and new transactions that contain the antecedent, that rule is "in the sample with the higher confidence" =>
-- "contains the consequent". For example, a change from 3/10 to 8/20 gives the counts 8, 20, 3 + 8 and 10 + 20.
with changes as (
    select distinct
        support_count as old_successes,
        antecedent_count as old_trials,
        new_support_count as new_successes,
        new_antecedent_count as new_trials,
        sign(new_support_count::hugeint * antecedent_count - support_count::hugeint * new_antecedent_count) as direction
    from {{ new_counts }}
)

select
    * exclude (direction),
    case when direction > 0 then new_successes else old_successes end as support_count,
    case when direction > 0 then new_trials else old_trials end as antecedent_count,
    old_successes + new_successes as consequent_count,
    old_trials + new_trials as transactions
from changes
where direction != 0
