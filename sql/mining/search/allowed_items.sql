-- Input:  items (in_antecedent, in_consequent).
-- Output: one row per item that the item constraints allow on at least one side of a rule.
select * from {{ items }} where in_antecedent or in_consequent
