-- Input:  rule_seeds (grp, codes, fixed_consequent, remaining_consequent_size).
-- Output: one row per rule of `fixed_consequent_rules.sql`, with the codes of its antecedent.
select grp, list_filter(codes, lambda code: not list_contains(fixed_consequent, code)) as codes
from {{ rule_seeds }}
where len(fixed_consequent) > 0 and remaining_consequent_size >= 0
