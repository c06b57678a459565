-- Input:  members (node_id); bitmaps of those nodes.
-- Output: one row, with the number of chunks that `counting/member_supports.sql` will read over all batches.
with bitmap_sizes as (
    select node_id, count(*) as chunk_count from {{ bitmaps.table }} group by node_id
)

select coalesce(sum(bitmap_sizes.chunk_count), 0) as chunk_count
from {{ members }} as members
inner join bitmap_sizes on members.node_id = bitmap_sizes.node_id
