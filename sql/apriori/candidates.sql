-- Apriori, step 2: join the frequent k-itemsets to themselves.
-- Two itemsets with the same prefix give a candidate: {a, b} and {a, c} give {a, b, c}. Its tidset is the intersection
-- of theirs. A tidset is a bitmap, and a long bitmap is split over several rows, called chunks.
-- Input:  bitmaps (node_id, prefix_id, chunk_id, weight, word_0, word_1, ...) of the k-itemsets;
--         prefix_ids, an optional range that restricts the prefix_id of the output.
-- Output: one row per candidate and chunk, with the support in that chunk. For {a, b, c}, prefix_id is the node of
--         {a, b} and partner_id is the node of {a, c}.
with itemsets as {{ choose_materialization(bitmaps.table) }} (select * from {{ bitmaps.table }})

select
    earlier.node_id as prefix_id,
    later.node_id as partner_id,
    {{ is_only_chunk('earlier') }} as is_only_chunk,
    {{ count_shared_transactions('earlier', 'later', bitmaps.word_indexes) }} as chunk_support
from itemsets as earlier
inner join itemsets as later
    on earlier.prefix_id = later.prefix_id and earlier.chunk_id = later.chunk_id and earlier.node_id < later.node_id
{% if prefix_ids is not none %}
where earlier.node_id between {{ prefix_ids.start }} and {{ prefix_ids.stop - 1 }}
{% endif %}
