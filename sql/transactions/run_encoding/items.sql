-- Input:  item_table (item), such as a run's NAME_items; by, its quoted group columns; run_groups (grp and group_columns).
-- Output: one row per group and item. `item_id` counts from 1, by group and then by item.
with items as (
    select distinct {{ number_group_columns(by, 'items') }}items.item from {{ item_table }} as items
)

select (row_number() over (order by grps.grp, items.item))::integer as item_id, grps.grp, items.item
from items
inner join {{ run_groups }} as grps on {{ is_same_group('items', 'grps', group_columns) }}
