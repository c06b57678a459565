-- Input:  basket_items (item and group_columns), from `basket_items.sql`.
-- Output: the input rows, plus `grp`, which numbers the groups from 0, and `item_id`, which numbers the (group, item)
--         pairs from 1. Both follow the sort order. A NULL item has a NULL id.
select
    *,
    {{ '(dense_rank() over (order by ' ~ group_columns | join(', ') ~ ') - 1)::integer' if group_columns else 0 }} as grp,
    (case when item is not null then dense_rank() over (order by item is null, {{ list_columns(group_columns) }}item) end)::integer as item_id
from {{ basket_items }}
