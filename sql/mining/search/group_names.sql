-- Input:  groups (grp and group_columns); thresholds (grp, transactions, min_count); group_ids.
-- Output: one row per group in group_ids, smallest first, with its name for messages.
select
    concat_ws(', '{% for column in group_columns %}, coalesce(grps.{{ column }}::varchar, 'NULL'){% endfor %}) as group_name,
    thresholds.transactions,
    thresholds.min_count
from {{ groups }} as grps
inner join {{ thresholds }} as thresholds on grps.grp = thresholds.grp
where list_contains({{ group_ids | literal }}::integer[], grps.grp)
order by thresholds.transactions, grps.grp
