-- Input:  stored_table (NAME_rules); groups (reporting/groups); by, the group columns.
-- Output: one row per rule.
--   items: the antecedent_size items of the antecedent, followed by those of the consequent.
--   leverage_count: leverage times the group's transaction count.
select
    report_groups._apriori_group as group_index,
    rules.rowid as row_id,
    rules.antecedent || rules.consequent as items,
    rules.support_count,
    len(rules.antecedent) as antecedent_size,
    rules.antecedent_count,
    rules.consequent_count,
    rules.confidence,
    rules.lift,
    rules.support_count - rules.support_count / rules.lift as leverage_count
from {{ stored_table }} as rules
inner join {{ groups }} as report_groups on {{ is_same_group('rules', 'report_groups', by) }}
