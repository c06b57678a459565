-- Input:  group_table (NAME_groups); by, the quoted group columns.
-- Output: one row per group, largest first, with its values as a list of text.
select
    [{% for column in by %}{{ column }}::varchar, {% endfor %}]::varchar[] as group_values,
    transactions,
    min_count
from {{ group_table }}
order by transactions desc, group_values asc
