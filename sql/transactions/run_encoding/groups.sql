-- Input:  group_table, a run's NAME_groups; by, its quoted group columns.
-- Output: one row per group, with its values as group_0, group_1, ... and an id `grp`, from 0.
select {{ number_group_columns(by, 'grps') }}(row_number() over (order by grps.rowid) - 1)::integer as grp
from {{ group_table }} as grps
