-- Input:  bitmaps of the k-itemsets; nodes (node_id, prefix_id, partner_id), some (k+1)-itemsets.
-- Output: one row per node and chunk of its bitmap, which is the AND of its prefix's and its partner's bitmaps.
-- Transaction reduction: a chunk with no set bit is dropped, so no later level reads it.
with bitmaps as {{ choose_materialization(bitmaps.table) }} (select * from {{ bitmaps.table }}),

chunks as (
    select
        nodes.prefix_id,
        nodes.node_id,
        prefixes.chunk_id,
        {% for index in bitmaps.word_indexes %}
        prefixes.word_{{ index }} & partners.word_{{ index }} as word_{{ index }},
        {% endfor %}
        prefixes.weight
    from {{ nodes }} as nodes
    inner join bitmaps as prefixes on nodes.prefix_id = prefixes.node_id
    -- One packed key: with two conditions, DuckDB might first join prefixes to partners on chunk_id alone.
    inner join bitmaps as partners
        on {{ pack_key('nodes.partner_id', 'prefixes.chunk_id') }} = {{ pack_key('partners.node_id', 'partners.chunk_id') }}
)

select *
from chunks
where word_{{ bitmaps.word_indexes | join(' | word_') }} != 0
