-- Input:  all_rows (row_id): rules, pairs or bundles; top_by_group and top_by_item (reporting/top_rows);
--         items (reporting/items); max_rows.
-- Output: one row per row of all_rows that the report includes.
-- Each group and each listed item has one ranking per measure. Rows are taken round-robin from these rankings, up to
-- max_rows. The first row of every ranking is always taken, so that no group or item has none. For example, the
-- rankings [7, 3] and [5, 9] give {7, 5, 3} if max_rows is 3, and {7, 5} if it is 1.
with rankings as (
    select unnest(rankings) as row_ids from {{ top_by_group }}
    union all
    select unnest(top_by_item.rankings) as row_ids
    from {{ top_by_item }} as top_by_item
    inner join {{ items }} as items on top_by_item.group_index = items.group_index and top_by_item.item = items.item
    where items.is_listed
),

row_ranks as (
    select unnest(row_ids) as row_id, generate_subscripts(row_ids, 1) as row_rank from rankings
),

selected_ids as (
    select row_id
    from row_ranks
    group by row_id
    qualify min(row_rank) = 1 or row_number() over (order by min(row_rank), row_id) <= {{ max_rows }}
)

select all_rows.* from {{ all_rows }} as all_rows
semi join selected_ids on all_rows.row_id = selected_ids.row_id
