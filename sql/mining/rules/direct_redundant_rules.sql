-- Input:  generalizations (confidence, subset_confidence), the scored direct generalizations of the rules.
-- Output: one row per rule that has a direct generalization with at least its confidence.
select distinct antecedent_key, consequent_key
from {{ generalizations }}
where subset_confidence >= confidence
