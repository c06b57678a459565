-- Input:  numbered_rules, from numbered_rules.sql; group_table (NAME_groups); by.
-- Output: one row per rule, plus its group's transaction count: the last of the four counts that the measures need.
select rules.*, grps.transactions
from {{ numbered_rules }} as rules
inner join {{ group_table }} as grps on {{ is_same_group('rules', 'grps', by) }}
