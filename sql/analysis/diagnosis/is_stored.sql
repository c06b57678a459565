-- Input:  rules and itemsets, NAME_rules and NAME_itemsets; group_condition; antecedent and consequent, SQL lists.
-- Output: one row, with whether the rule is stored and whether its itemset is.
select
    exists(
        select 1 from {{ rules }}
        where {{ group_condition }} and antecedent = {{ antecedent }} and consequent = {{ consequent }}
    ) as has_rule,
    exists(
        select 1 from {{ itemsets }}
        where {{ group_condition }} and items = list_sort({{ antecedent }} || {{ consequent }})
    ) as has_itemset
