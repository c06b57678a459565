-- Input:  members (itemset, node_id, bitmap_count); bitmaps of those nodes; batch_index; batch_count.
-- Output: one row per itemset of the batch, with its support: the weighted bit count of the AND of its members' bitmaps.
--         An itemset with support 0 may have no row.
-- Empty chunks are not stored, so a chunk counts only if all bitmap_count members have it.
with chunks as (
    select
        members.itemset,
        {% for index in bitmaps.word_indexes %}
        bit_and(bitmaps.word_{{ index }}) as word_{{ index }},
        {% endfor %}
        bitmaps.weight
    from {{ members }} as members
    inner join {{ bitmaps.table }} as bitmaps on members.node_id = bitmaps.node_id
    where members.itemset % {{ batch_count }} = {{ batch_index }}
    group by members.itemset, members.bitmap_count, bitmaps.chunk_id, bitmaps.weight
    having count(*) = members.bitmap_count
)

select itemset, sum(weight * ({{ count_bits(bitmaps.word_indexes, 'word_#') }}))::bigint as support
from chunks
group by itemset
