-- Input:  baskets (tid, ranks), the slice slice_index of slice_count, with its range of tids;
--         projected_tids (prefix_item, tid, bit_index); extensions (node_id, prefix_item, rank, is_masked);
--         rank_count; max_group_items; chunk_width; weight_unit, set if projected_tids has log2_weight.
-- Output: one row per unmasked node and nonzero word of its bitmap. A word covers 127 baskets of the projected
--         database, and a bit is set if that basket also contains the extension.
{% set key_type = 'bigint' if rank_count * max_group_items >= 2 ** 31 else 'integer' %}
with extensions as (
    select prefix_item, node_id, rank from {{ extensions }} where not is_masked
),

-- Two bit sets, with which baskets and items that no bitmap needs are dropped before the join.
needed as (
    select
        (select bitstring_agg(rank, 0, {{ rank_count }}) from extensions) as ranks,
        (select bitstring_agg(tid, {{ tids.start }}, {{ tids.stop }}) from {{ projected_tids }}) as tids
),

reduced_baskets as (
    select baskets.tid, list_filter(baskets.ranks, lambda rank: get_bit(needed.ranks, rank) = 1) as ranks
    from {{ baskets }} as baskets
    left join needed on true
    where get_bit(needed.tids, baskets.tid - {{ tids.start }}) = 1
),

projected as (
    select
        tids.prefix_item::{{ key_type }} * {{ max_group_items - 1 }} as key_offset,
        tids.prefix_item::{{ choose_rank_type(rank_count) }} as prefix_item,
        {{ get_word_index('tids.bit_index') }} as word_index,
        {{ get_bit_mask('tids.bit_index') }} as basket_bit,
        {% if weight_unit %}
        tids.log2_weight,
        {% endif %}
        reduced_baskets.ranks
    from {{ projected_tids }} as tids
    inner join reduced_baskets on tids.tid = reduced_baskets.tid
),

-- The key of a pair is prefix_item * (max_group_items - 1) + rank. It is unique, because an extension is fewer than
-- max_group_items ranks after its prefix item: with 3 items, (0, 1), (0, 2) and (1, 2) have the keys 1, 2 and 4.
-- The modulo changes no value. It bounds the key, so that DuckDB joins through an array (a perfect hash join).
words as (
    select extensions.prefix_item, extensions.node_id, pairs.word_index, {{ 'pairs.log2_weight, ' if weight_unit }}bit_or(pairs.basket_bit) as bits
    from (select * exclude (ranks), unnest(ranks) as rank from projected) as pairs
    inner join {{ force_build_side('extensions') }} as extensions
        on
            pairs.key_offset + pairs.rank
            = (extensions.prefix_item::{{ key_type }} * {{ max_group_items - 1 }} + extensions.rank) % {{ rank_count * max_group_items }}
    where pairs.rank > pairs.prefix_item
    group by all
)

select
    prefix_item as prefix_id,
    node_id,
    {% if slice_count == 1 and not weight_unit %}
    -- If no basket has the first bit of a second chunk, the id -1 marks the only chunk: see `apriori/support.sql`.
    case
        when prefix_item in (select prefix_item from {{ projected_tids }} where bit_index = {{ 127 * chunk_width }})
            then word_index // {{ chunk_width }}
        else -1
    end as chunk_id,
    {% else %}
    -- Each slice and weight numbers its bits from 0, so they interleave their chunk ids.
    ((word_index // {{ chunk_width }}) * {{ slice_count }} + {{ slice_index }}){{ ' * 64 + log2_weight' if weight_unit }} as chunk_id,
    {% endif %}
    1::bigint{{ ' << log2_weight' if weight_unit }} as weight,
    word_index % {{ chunk_width }} as index_in_chunk,
    bits
from words
