-- Input:  rules, items and group_table: NAME_rules, NAME_items and NAME_groups.
-- Output: one row per rule, with its group's `transactions`, and _apriori_log_test_count for Bonferroni's correction.
-- The test count is the number of rules with the same side sizes that the group's frequent items could form, or the
-- group's number of rules if that is higher. For n items and sides of a and c items, it is n! / (a! c! (n - a - c)!).
with item_counts as (
    select {{ list_columns(by, 'items') }}count(*) as _apriori_item_count from {{ items }} as items group by all
)

select
    rules.*,
    grps.transactions,
    greatest(
        lgamma(item_counts._apriori_item_count + 1)
        - lgamma(len(rules.antecedent) + 1) - lgamma(len(rules.consequent) + 1)
        - lgamma(item_counts._apriori_item_count - len(rules.antecedent) - len(rules.consequent) + 1),
        ln(greatest(grps.rules, 1))
    ) as _apriori_log_test_count
from {{ rules }} as rules
inner join {{ group_table }} as grps on {{ is_same_group('rules', 'grps', by) }}
inner join item_counts on {{ is_same_group('rules', 'item_counts', by) }}
