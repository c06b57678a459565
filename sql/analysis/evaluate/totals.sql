-- Input:  evaluation, NAME_evaluation.
-- Output: one row, with the number of rules, of those that held, and of those whose antecedent does not occur in the
--         new transactions; and the mean old and new confidence of the rules whose antecedent does occur.
select
    count(*) as rule_count,
    count(*) filter (where held) as held_count,
    count(*) filter (where new_antecedent_count = 0) as unmatched_count,
    avg(confidence) filter (where new_antecedent_count > 0) as old_mean_confidence,
    avg(new_confidence) as new_mean_confidence
from {{ evaluation }}
