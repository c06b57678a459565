-- Input:  item_counts (item, rows_with_id and group_columns).
-- Output: one row per group and `value` of the source's item column, among the rows that have a transaction id.
--         `spelling` is a copy of `value`, which may later be respelled to match a stored run.
select distinct {{ list_columns(group_columns) }}item as value, item as spelling
from {{ item_counts }}
where rows_with_id > 0
