-- Input:  stored_table (NAME_groups); by, the group columns; max_groups.
-- Output: one row per group, for the max_groups groups with the most transactions.
--   _apriori_group: the zero-based group index, largest group first. The prefix avoids a clash with a group column.
select
    {{ list_columns(by, 'stored_groups') }}stored_groups.transactions,
    stored_groups.min_count,
    stored_groups.itemsets,
    row_number() over (
        order by stored_groups.transactions desc{% for column in by %}, stored_groups.{{ column }} asc{% endfor +%}
    ) - 1 as _apriori_group
from {{ stored_table }} as stored_groups
qualify _apriori_group < {{ max_groups }}
